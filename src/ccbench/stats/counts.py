"""Filtering, scaling and logging counts, as samples x genes. NaN is a missing value."""

from math import ceil

import numpy as np

from ccbench.errors import InputError
from ccbench.stats.linalg import Array, orthonormalise

LEAST_COUNT = 10
_LEAST_TOTAL = 15
_LARGE_GROUP, _SHARE_BEYOND = 10, 0.7
_PRIOR_COUNT = 2
ENOUGH_GENES = 50  # to tell a sample's depth from its biology


def samples_needed(n_samples: int, design: Array | None) -> int:
    """In how many samples a gene must be seen: a tenth of them (at least 2), or the smallest group if fewer.

    For any design, the smallest group is one over the largest leverage, as in edgeR. edgeR asks for more
    where all groups are large, and so loses genes that are on in one group but near the limit there.
    """
    needed = max(2, ceil(n_samples / 10))
    if design is None or design.size == 0:
        return needed
    basis = orthonormalise(np.column_stack([np.ones(n_samples), design - design.mean(axis=0)]))[0]
    size = 1 / np.sum(basis**2, axis=1).max()
    return min(needed, ceil(min(size, _LARGE_GROUP + _SHARE_BEYOND * (size - _LARGE_GROUP)) - 1e-9))


def enough_reads(counts: Array, design: Array | None = None) -> Array:
    """A mask of the genes to keep: edgeR's `filterByExpr`, with `samples_needed`. No intercept is needed."""
    seen = ~np.isnan(counts)
    depths = np.sum(counts, axis=1, where=seen, keepdims=True)
    is_high = (counts >= LEAST_COUNT * depths / np.median(depths)) & (counts > 0)
    totals = np.sum(counts, axis=0, where=seen)
    return (is_high.sum(axis=0) >= samples_needed(len(counts), design)) & (totals >= _LEAST_TOTAL)


def size_factors(values: Array) -> tuple[Array, str]:
    """Each sample's median ratio to the genes' geometric means, averaging 1 in logs, and the rule's name.

    The genes are those without zeros or, if they are few, those that are mostly above zero. Failing that
    too, the samples' totals stand in.
    """
    positive = np.mean(values > 0, axis=0)
    for reference in ((positive > 0.5) & ~(values == 0).any(axis=0), positive > 0.75):
        genes = np.flatnonzero(reference)
        if genes.size >= ENOUGH_GENES:
            sizes = _median_log_ratios(values[:, genes[:: max(1, genes.size // 20_000)]])
            if np.isfinite(sizes).all():
                basis = "the median of ratios (Anders and Huber (2010), Genome Biology 11:R106)"
                return np.exp(sizes - sizes.mean()), basis
    totals = np.nansum(values, axis=1)
    if (totals == 0).any():
        raise InputError(f"{np.count_nonzero(totals == 0)} samples hold only zeros; remove them")
    return totals / np.exp(np.log(totals).mean()), "their totals"


def _median_log_ratios(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs = np.log(values)  # a zero ranks below every ratio
    seen = np.isfinite(logs)
    if seen.all():
        return np.median(logs - logs.mean(axis=0), axis=1, overwrite_input=True)
    sizes = np.full(len(logs), 0.0 if seen.any(axis=1).all() else np.nan)
    for _ in range(3):  # a gene's mean depends on the sizes of the samples in which it is seen
        if np.isfinite(sizes).all():
            sizes = np.nanmedian(logs - np.mean(logs - sizes[:, None], axis=0, where=seen), axis=1)
    return sizes


def log_cpm(counts: Array, sizes: Array | None = None) -> Array:
    """Log2 counts per million, with a prior count. `sizes` defaults to `size_factors`."""
    logs = counts / (size_factors(counts)[0] if sizes is None else sizes)[:, None]
    depth = np.mean(np.sum(logs, axis=1, where=~np.isnan(logs)))
    logs += _PRIOR_COUNT
    np.log2(logs, out=logs)
    logs += np.log2(1e6 / depth)
    return logs
