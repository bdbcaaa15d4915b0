"""limma's empirical Bayes variances (Smyth 2004), with no robust fit."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.stats.linalg import Array


class Moderated(NamedTuple):
    """Variances shrunk towards a prior, and the degrees of freedom of tests that use them."""

    variance: Array
    df: float | Array
    prior_variance: float  # its geometric mean, where there is a trend
    prior_df: float


def moderate(
    variance: Array, df: float | Array, trend: Array | None = None, most_prior_df: float = np.inf
) -> Moderated:
    """Fit a scaled inverse chi-square prior by the moments of log variance, and shrink towards it.

    With `trend`, such as each gene's mean, the prior's scale is a smooth function of that. NaN stays NaN.
    """
    known = ~np.isnan(variance)
    if not known.any():
        return Moderated(variance, df, np.nan, 0)
    half = (df[known] if isinstance(df, np.ndarray) else df) / 2
    floored = np.maximum(variance[known], 1e-5 * np.median(variance[known]))
    logs = np.log(floored) - special.digamma(half) + np.log(half)
    curves = np.ones((1, logs.size)) if trend is None else _natural_spline(trend[known])
    slopes, _, rank, _ = np.linalg.lstsq(curves @ curves.T, curves @ logs)
    centre, left = slopes @ curves, logs.size - rank
    excess = np.sum((logs - centre) ** 2) / left - np.mean(special.polygamma(1, half)) if left else 0
    prior, pooled_df = np.full(variance.size, np.nan), 2 * float(np.mean(half)) * logs.size
    if excess > 0:
        prior_df = 2 * _inverse_trigamma(excess)
        prior[known] = np.exp(centre + special.digamma(prior_df / 2) - np.log(prior_df / 2))
    else:
        prior_df, prior[known] = np.inf, floored.mean() if trend is None else np.exp(centre)
    prior_df = min(prior_df, most_prior_df)
    shrunk = prior + df / (prior_df + df) * (variance - prior)
    typical = float(np.exp(np.log(prior[known]).mean()))
    return Moderated(shrunk, np.minimum(prior_df + df, pooled_df), typical, prior_df)


def _natural_spline(values: Array) -> Array:
    """Rows that span the natural cubic splines with up to four knots, at quantiles, as in limma's trend."""
    count = 1 + sum(values.size >= least for least in (3, 6, 30))
    knots = np.unique(np.quantile(values, np.linspace(0, 1, count)))
    if knots.size < 2:
        return np.ones((1, values.size))
    values, knots = ((each - knots[0]) / np.ptp(knots) for each in (values, knots))
    beyond = np.maximum(values - knots[:-1, None], 0)
    cubes = beyond * beyond * beyond / (1 - knots[:-1, None])
    return np.vstack([np.ones(values.size), values, cubes[:-1] - cubes[-1]])


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1 / trigamma, which is convex and almost straight."""
    root = 0.5 + 1 / value
    for _ in range(50):
        trigamma = special.polygamma(1, root)
        step = trigamma * (1 - trigamma / value) / special.polygamma(2, root)
        root += step
        if abs(step) < 1e-10 * root:
            break
    return float(root)
