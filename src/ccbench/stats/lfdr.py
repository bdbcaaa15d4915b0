"""The local false discovery rate, as SVA estimates it."""

from functools import cache, lru_cache

import numpy as np
from scipy import special
from scipy.interpolate import BSpline, CubicSpline
from scipy.sparse import sparray

from ccbench.stats.linalg import Array
from ccbench.stats.regression import f_from_pvalues, f_pvalues

_NODES = 512
_KNOTS = 119  # what R's smoothing spline takes for 512 points
_FINE_NODES = 4096
_NULL_FROM = 0.8  # p-values from here up are taken to be null
_CLIP = 1e-8


def local_fdr(f: Array, df_tested: int, df: float) -> Array:
    """Each gene's chance of being null given its F: pi0 phi(z) / density(z), where z is the probit of p."""
    order = np.argsort(-f)
    probit = _probit(df_tested, df)
    z = probit(np.log(np.clip(f[order], *np.exp(probit.x[[0, -1]]))))
    pi0 = min(1.0, np.mean(z >= special.ndtri(_NULL_FROM)) / (1 - _NULL_FROM))
    if pi0 == 0:
        return np.zeros(f.size)
    if z[0] == z[-1]:
        return np.ones(f.size)
    density = _kernel_density(z)
    # The spline can ring below 0 beside a spike of tiny p-values. Such a gene takes the value before it.
    ratio = np.divide(pi0 * _normal_density(z), density, out=np.zeros(f.size), where=density > 0)
    lfdr = np.empty(f.size)
    lfdr[order] = np.maximum.accumulate(np.minimum(ratio, 1))
    return lfdr


@lru_cache(maxsize=64)
def _probit(df_tested: int, df: float) -> CubicSpline:
    """z from log F, for p from 1 - _CLIP to _CLIP: several times as fast as the tail itself."""
    least = special.fdtri(df_tested, df, _CLIP)
    logs = np.linspace(np.log(least), np.log(f_from_pvalues(_CLIP, df_tested, df)), 2048)
    return CubicSpline(logs, special.ndtri(f_pvalues(np.exp(logs), df_tested, df)))


def _normal_density(z: Array) -> Array:
    return np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)


def _kernel_density(z: Array) -> Array:
    """The binned Gaussian estimate of R 4.2's `density(z, adjust=1.5)`, at each of the sorted `z`."""
    lower, upper = np.interp(np.array([0.25, 0.75]) * (z.size - 1), np.arange(z.size), z)
    sd = z.std(ddof=1)
    bandwidth = 1.5 * 0.9 * (min(sd, (upper - lower) / 1.34) or sd) * z.size**-0.2
    nodes, spacing = np.linspace(z[0] - 7 * bandwidth, z[-1] + 7 * bandwidth, _NODES, retstep=True)
    position = (z - nodes[0]) / spacing
    left = np.minimum(position.astype(np.intp), _NODES - 2)
    to_right = position - left
    mass = np.bincount(left, 1 - to_right, _NODES) + np.bincount(left + 1, to_right, _NODES)
    # R spaces its kernel a shade more tightly than its nodes.
    lags = np.arange(1 - _NODES, _NODES) * 2 * (nodes[-1] - nodes[0]) / (2 * _NODES - 1) / bandwidth
    at_nodes = np.convolve(mass, _normal_density(np.clip(lags, -30, 30)), "valid") / (z.size * bandwidth)
    grid = np.linspace(z[0] - 3 * bandwidth, z[-1] + 3 * bandwidth, _NODES)
    to_coefficients, fine_basis = _spline()
    smooth = fine_basis @ (to_coefficients @ np.interp(grid, nodes, at_nodes))
    return np.interp(z, np.linspace(grid[0], grid[-1], _FINE_NODES), smooth)


@cache
def _spline() -> tuple[Array, sparray]:
    """The least-squares cubic spline on R's knots: values to coefficients, and its basis on a fine grid.

    The original's smoothing spline comes to this, as cross-validation leaves it almost no penalty.
    """
    knots = np.pad(np.floor(np.linspace(0, _NODES - 1, _KNOTS)), 3, "edge")
    coarse, fine = (
        BSpline.design_matrix(np.linspace(0, _NODES - 1, count), knots, 3) for count in (_NODES, _FINE_NODES)
    )
    return np.linalg.solve((coarse.T @ coarse).toarray(), coarse.T.toarray()), fine
