"""Storey's q-value."""

import numpy as np

from ccbench.stats.linalg import Array

_LAMBDAS = np.arange(1, 20) / 20
# A smoothing spline with 3 degrees of freedom through pi0(lambda), read at 0.95, is this weighted sum.
_SPLINE_WEIGHTS = np.array([
    -0.00248257, -0.00651891, -0.01052687, -0.01442953, -0.01806634, -0.02116233, -0.02329946,
    -0.02389263, -0.02217336, -0.01718618, -0.00780349, 0.00723322, 0.02923706, 0.05945436,
    0.09888798, 0.14805555, 0.20667502, 0.27327386, 0.34472462,
])  # fmt: skip
_FEWEST_TO_SHOW_A_HOLE = 200  # with these, chance does not take pi0 down to a quarter of its value at 0.5


def null_proportion(p: Array) -> float | None:
    """Estimate pi0, the share of true nulls; None where the p-values give no estimate."""
    ordered = np.sort(p[~np.isnan(p)])
    if ordered.size == 0 or ordered[-1] < _LAMBDAS[-1]:
        return None
    share_above = 1 - np.searchsorted(ordered, _LAMBDAS) / ordered.size
    pi0 = float(_SPLINE_WEIGHTS @ (share_above / (1 - _LAMBDAS)))
    # Discrete p-values can leave a hole near 1, which the spline would take for a lack of nulls.
    upper_half = np.count_nonzero(ordered >= 0.5)
    lowest = upper_half / ordered.size / 2 if upper_half >= _FEWEST_TO_SHOW_A_HOLE else 0
    return min(pi0, 1.0) if pi0 > lowest else None


def benjamini_hochberg(p: Array) -> Array:
    """Adjusted p-values. Missing ones are left out and stay missing."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * order.size / np.arange(1, order.size + 1)
    adjusted = np.full(p.shape, np.nan)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def qvalues(p: Array) -> Array:
    """Return pi0 times the Benjamini-Hochberg adjusted p, with pi0 = 1 where it has no estimate."""
    return (null_proportion(p) or 1.0) * benjamini_hochberg(p)
