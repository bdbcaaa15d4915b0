"""What a matrix's values are, as their range and skew show."""

from typing import NamedTuple

import numpy as np

from ccbench.errors import InputError
from ccbench.stats.linalg import Array

LARGEST_LOG = 30
_FEW_NEGATIVES = 0.15  # of the values, as subtracting a background leaves them
BEYOND_COUNTS = 1000  # sequencing leaves some genes with fewer reads than this


class Kind(NamedTuple):
    description: str
    transform: str  # what `auto` does
    lowest: float = -np.inf
    highest: float = np.inf


KINDS = {
    "counts": Kind("raw counts", "log-cpm", 0),
    "intensities": Kind("unlogged, like TPM or intensities", "log2"),
    "fractions": Kind("shares of each sample's total", "log2", 0, 100),
    "percentages": Kind("percentages", "none", 0, 100),
    "beta": Kind("proportions, like methylation beta values", "none", 0, 1),
    "logs": Kind("logs, or otherwise ready to analyse", "none"),
    "dosages": Kind("genotype dosages", "none", 0, 2),
    "residuals": Kind("unlogged, but corrected so that they can be well below zero", "ranks"),
}


def some_genes(values: Array, cells: int = 200_000) -> Array:
    """Evenly spread columns: enough to judge by, however large the matrix."""
    return values[:, :: max(1, min(values.size // cells, values.shape[1] // 500))]


def is_whole(values: Array) -> bool:
    return not (np.abs(values - np.round(values)) > 0).any()


def possible_kinds(values: Array) -> tuple[str, ...]:
    """The kinds that fit a samples x genes matrix, likeliest first."""
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    some = some_genes(values)
    varies = (np.fmax.reduce(some) > np.fmin.reduce(some)) | (len(some) == 1)
    some = some[:, varies][~np.isnan(some[:, varies])]
    if some.size == 0:
        return ("logs",)
    low, middle, upper, high = np.quantile(some, [0.005, 0.5, 0.9, 0.995])
    is_skewed = highest > LARGEST_LOG and high - middle > 4 * (middle - low)
    if lowest < 0:
        is_background = np.mean(some < 0) < _FEW_NEGATIVES and -lowest < upper
        return ("logs" if not is_skewed else "intensities" if is_background else "residuals",)
    if highest <= 100 and _are_shares(values[:20], 1 if highest <= 1 else 100):
        return ("fractions",)
    if highest <= 1:
        return ("beta",)
    if highest <= 100 and low < 20 and np.mean(some > 80) > 0.05:
        return ("percentages",)
    rival = ("percentages",) if highest <= 100 else ()
    if is_whole(some):
        if highest <= 2:
            return ("dosages",)
        return ("intensities" if np.quantile(some[some > 0], 0.01) > BEYOND_COUNTS else "counts", *rival)
    if not is_skewed:
        return ("logs",)
    small = some[(some > 0) & (some < 100)]
    # salmon and RSEM leave a whole number where reads map uniquely
    if small.size and np.mean(small == np.round(small)) > 0.3 and not rival:
        return ("counts",)
    return ("intensities", *rival)


def _are_shares(values: Array, whole: float) -> bool:
    """Whether each sample adds up to the whole, or to part of it once some features have been removed."""
    totals = np.nansum(values, axis=1) / whole
    if np.median(np.abs(totals - 1)) < 0.005 and values.shape[1] > 1:
        return bool(totals.max() < 1.05)
    if values.shape[1] < 20 or not 0 < totals.max() < 1.01 or is_whole(values):
        return False
    # A few small logs may add up to under 100 too, but do not span orders of magnitude.
    signs = np.median(totals) > 0.3, np.nanmax(values) > 20 * np.median(values[values > 0])
    return any(signs) if whole == 1 else all(signs)


def recognise(values: Array, transform: str = "auto") -> str:
    """The one kind that fits. Where two do, a transform that the user chose settles it."""
    kinds = possible_kinds(values)
    if len(kinds) > 1 and transform == "auto":
        raise InputError(
            f"no value of the matrix is over 100, so they may be {kinds[0]}, which are scaled and logged, or "
            f"{kinds[1]}, which are not. Give --kind {kinds[0]}, --kind {kinds[1]} or --kind logs"
        )
    return kinds[0] if KINDS[kinds[0]].transform == transform else kinds[-1]
