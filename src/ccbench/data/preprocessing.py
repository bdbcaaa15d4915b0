"""Bringing a matrix to a scale on which linear models hold, and setting aside genes that cannot be tested."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ccbench.data.kinds import KINDS, recognise
from ccbench.data.missing_values import fill_missing
from ccbench.errors import InputError, unknown
from ccbench.io.options import TRANSFORMS
from ccbench.stats.counts import (
    ENOUGH_GENES,
    LEAST_COUNT,
    enough_reads,
    log_cpm,
    samples_needed,
    size_factors,
)
from ccbench.stats.linalg import Array

MOST_MISSING = 0.3  # share of a gene's samples
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Preprocessed:
    """A matrix ready for the methods."""

    values: Array  # samples x kept genes, finite
    reasons: Array  # for each input gene, why it was set aside; "" if it was kept
    missing: Array | None  # where `values` was filled in; None if nowhere
    transform: str
    notes: tuple[str, ...]
    counts: Array | None  # the raw counts of the kept genes

    @property
    def kept(self) -> Array:
        """A mask over the input genes."""
        return self.reasons == ""


def preprocess(
    values: Array,
    transform: str = "auto",
    covariates: Array | None = None,
    *,
    kind: str = "auto",
    groups: Array | None = None,
) -> Preprocessed:
    """Transform, filter and complete a samples x genes matrix, which is left unchanged.

    `groups` are the tested columns, of which only the smallest group's size is used, to filter genes.
    `covariates` only help to fill in missing values.
    """
    if transform not in TRANSFORMS:
        raise InputError(unknown("transform", transform, TRANSFORMS))
    original = values = np.asarray(values, dtype=np.float64)
    holes = np.isnan(values).sum(axis=0)
    reasons = np.full(values.shape[1], "", dtype=object)
    reasons[np.fmax.reduce(values) == np.fmin.reduce(values)] = "constant"
    reasons[holes > MOST_MISSING * len(values)] = f"missing in over {MOST_MISSING:.0%} of samples"
    reasons[holes == len(values)] = "no values"
    _require_genes(reasons)

    kind = recognise(values, transform) if kind == "auto" else kind
    found = f"The values were taken as {KINDS[kind].description}."
    transform = KINDS[kind].transform if transform == "auto" else transform
    if transform == "log2" and kind == "fractions":
        values = values * (1e6 / np.median(np.nansum(values, axis=1)))
        found += " They were turned into parts per million."
    if transform == "log2" and kind == "intensities" and (below := np.count_nonzero(values < 0)):
        values = np.maximum(values, 0)
        found += f" {below:,} values below zero were raised to zero."
    if transform in ("log-cpm", "log2"):
        values, done = _normalised_logs(values, reasons, groups, counts=transform == "log-cpm")
    else:
        values = values if (reasons == "").all() else values.compress(reasons == "", axis=1)
        values, done = _TRANSFORMS[transform](values)
    notes = [f"{found} {done}"]

    missing = None
    if holes[reasons == ""].any():
        values = values.copy() if values is original else values
        missing = np.isnan(values)
        fill_missing(values, missing, covariates)
        notes.append(
            f"{missing.sum():,} missing values in {missing.any(axis=0).sum():,} genes were filled in "
            "to estimate confounders; they do not count as observations in the tests."
        )
    counts = original.compress(reasons == "", axis=1) if transform == "log-cpm" else None
    return Preprocessed(np.ascontiguousarray(values), reasons, missing, transform, tuple(notes), counts)


def describe_reasons(reasons: Array) -> str:
    """Count the genes set aside for each reason."""
    names, counts = np.unique(reasons[reasons != ""].astype(str), return_counts=True)
    return "; ".join(f"{name}: {count:,}" for name, count in zip(names, counts, strict=True))


def _require_genes(reasons: Array) -> None:
    if not (reasons == "").any():
        raise InputError(f"no gene can be tested ({describe_reasons(reasons)})")


def _normalised_logs(values: Array, reasons: Array, groups: Array | None, counts: bool) -> tuple[Array, str]:
    """Scale samples to a common depth, mark rarely seen genes in `reasons`, and take logs of the others."""
    if (values < 0).any():
        raise InputError(
            "the matrix holds negative values, so it cannot be logged unless --kind is intensities"
        )
    if values.shape[1] < ENOUGH_GENES:
        sizes, scaled = np.ones(len(values)), "There are too few genes to scale the samples by"
    else:
        sizes, basis = size_factors(values)
        scaled = f"Samples were scaled by {basis}"
    needed = samples_needed(len(values), groups)
    if counts:
        reasons[(reasons == "") & ~enough_reads(values, groups)] = "low counts"
    else:
        reasons[(reasons == "") & ((values > 0).sum(axis=0) < needed)] = "mostly zero"
    _require_genes(reasons)
    values = values.compress(reasons == "", axis=1)
    if not counts:
        return np.log2(values / sizes[:, None] + 1), f"{scaled}. Values were turned into log2(value + 1)."
    return log_cpm(values, sizes), (
        f"{scaled}. Genes with at least {LEAST_COUNT} scaled reads in {needed} or more samples "
        "were kept, and counts were turned into log2 counts per million."
    )


def _logit(values: Array) -> tuple[Array, str]:
    if (values < 0).any() or (values > 1).any():
        raise InputError("the logit transform needs values between 0 and 1")
    logits = np.clip(values, 0.001, 0.999)
    special.logit(logits, out=logits)
    logits /= np.log(2)
    return logits, "Beta values were limited to 0.001 to 0.999 and turned into M-values."


def _normal_ranks(values: Array) -> tuple[Array, str]:
    from scipy.stats import rankdata  # slow to import, and rarely needed

    scores = np.empty(values.shape)
    step = max(1, _BLOCK_CELLS // len(values))
    for start in range(0, values.shape[1], step):
        block = values[:, start : start + step]
        ranks = rankdata(block, axis=0, nan_policy="omit")
        scores[:, start : start + step] = special.ndtri((ranks - 0.5) / (~np.isnan(block)).sum(axis=0))
    return scores, "Each gene was turned into normal scores by rank, so effects are in standard deviations."


_TRANSFORMS = {
    "none": lambda values: (values, "Values were analysed as given."),
    "logit": _logit,
    "ranks": _normal_ranks,
}
