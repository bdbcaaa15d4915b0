"""The one rule for "calibrated", and the intervals on which every verdict rests."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ccbench.stats.linalg import Array

NOMINAL = 0.01  # the p threshold at which methods are judged, unless another is named
LIMIT = 1.5  # times the nominal rate
FEWEST_REPLICATES = 5
CALIBRATED, INFLATED, UNDECIDED = "calibrated", "inflated", "undecided"


def half_width(se: ArrayLike, replicates: ArrayLike, chances: ArrayLike = 1) -> Array:
    """Of a mean's 95% interval, with a Bonferroni correction for `chances`. NaN with too few replicates."""
    count = np.asarray(replicates, dtype=float)
    df = np.where(count >= FEWEST_REPLICATES, count - 1, np.nan)
    return special.stdtrit(df, 1 - 0.025 / np.asarray(chances)) * np.asarray(se, dtype=float)


def rate_error(
    se: ArrayLike, replicates: ArrayLike, null_genes: ArrayLike, nominal: float = NOMINAL
) -> Array:
    """With few null genes replicates can agree by luck, so the error is at least the binomial one."""
    tests = np.maximum(np.asarray(null_genes, dtype=float) * np.asarray(replicates), 1)
    return np.maximum(np.asarray(se, dtype=float), np.sqrt(nominal * (1 - nominal) / tests))


def calibration(
    rate: ArrayLike, se: ArrayLike, replicates: ArrayLike, nominal: float = NOMINAL, looks: ArrayLike = 1
) -> str:
    """One method's verdict, from its mean error rate in each setting.

    It is calibrated if every interval lies below the limit, and inflated if one lies above it. One unlucky
    setting would do for that, so those intervals are widened for the number of settings. Where the same
    draws are judged several times, each setting spends 1 / `looks` of the error this time.
    """
    excess = np.asarray(rate, dtype=float) - LIMIT * nominal
    if excess.size and (-excess >= half_width(se, replicates, looks)).all():
        return CALIBRATED
    chances = np.asarray(looks) * max(excess.size, 1)
    return INFLATED if (excess > half_width(se, replicates, chances)).any() else UNDECIDED
