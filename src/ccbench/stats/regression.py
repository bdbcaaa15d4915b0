"""The per-gene test."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.stats.linalg import Array

_LEAST_P = np.finfo(float).tiny  # so that its logarithm exists


class Estimates(NamedTuple):
    """Each gene's effects, whose covariance is `covariance` times its `variance`. NaN marks no estimate."""

    effect: Array  # genes x columns
    covariance: Array  # columns x columns, or one such matrix per gene
    variance: Array
    df: float | Array  # of `variance`

    @classmethod
    def from_coordinates(
        cls, coordinates: Array, triangle: Array, variance: Array, df: float | Array
    ) -> Estimates:
        """After adjustment the tested columns are `basis @ triangle`, and `coordinates` is `basis.T @ Y`."""
        inverse = np.linalg.inv(triangle)
        return cls((inverse @ coordinates).T, inverse @ inverse.T, variance, df)

    def of(self, contrast: Array) -> Estimates:
        """The estimates of some combinations of the columns, a row of weights for each."""
        covariance = contrast @ self.covariance @ contrast.T
        return Estimates(self.effect @ contrast.T, covariance, self.variance, self.df)


class GeneTests(NamedTuple):
    """One test per gene. With several tested columns, `effect` and `se` are genes x columns."""

    effect: Array
    se: Array
    statistic: Array  # t for one tested column, F for several
    p: Array
    df: float | Array
    df_tested: int


def gene_tests(estimates: Estimates) -> GeneTests:
    """Test whether each gene's effects are all 0."""
    effect, covariance, variance, df = estimates
    se = np.sqrt(variance[:, None] * np.diagonal(covariance, axis1=-2, axis2=-1))
    width = effect.shape[1]
    if width == 1:
        t = effect[:, 0] / se[:, 0]
        return GeneTests(effect[:, 0], se[:, 0], t, t_pvalues(t, df), df, 1)
    f = np.mean(whitened(effect, covariance) ** 2, axis=1) / variance
    return GeneTests(effect, se, f, f_pvalues(f, width, df), df, width)


def whitened(effect: Array, covariance: Array) -> Array:
    """Each gene's effects, turned so that `covariance` becomes the identity."""
    return np.einsum("...ij,...j->...i", np.linalg.inv(np.linalg.cholesky(covariance)), effect)


def t_pvalues(statistic: Array, df: float | Array) -> Array:
    """Two-sided p from the tail itself, so that it does not round to 0. `df` may be infinite."""
    tail = -np.abs(statistic, dtype=np.float64)
    return np.maximum(2 * (special.ndtr(tail) if np.isinf(df).all() else special.stdtr(df, tail)), _LEAST_P)


def f_pvalues(statistic: Array, df_tested: int, df: float | Array) -> Array:
    """Upper-tail p of an F statistic. `df` may be infinite."""
    statistic = np.maximum(statistic, 0, dtype=np.float64)
    if np.isinf(df).all():
        return np.maximum(special.chdtrc(df_tested, statistic * df_tested), _LEAST_P)
    return np.maximum(special.fdtrc(df_tested, df, statistic), _LEAST_P)


def f_from_pvalues(p: Array | float, df_tested: int, df: float | Array) -> Array:
    """The inverse of `f_pvalues`, accurate for tiny p."""
    if np.isinf(df).all():
        return special.chdtri(df_tested, p) / df_tested
    unexplained = np.maximum(special.betaincinv(df / 2, df_tested / 2, p), 1e-300)
    return (1 - unexplained) / unexplained * df / df_tested
