"""Estimate the spread of the null genes' errors, in a mixture whose wider parts take the real effects."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.errors import FitError
from ccbench.methods.logo.rotation import gene_blocks
from ccbench.stats.linalg import Array, column_sum_squares

_WIDTHS = np.append(1, 1 + 4 * 3.0 ** np.arange(40))  # each component's variance over the null's
_NULL_PRIOR = 0.1  # imaginary null genes per real one: without them the second component mimics the null
_EM_STEPS = 40
_GRID_START, _GRID_STEP = -10, 0.125  # the EM runs on a grid of log squared distances, not on genes


class Null(NamedTuple):
    """A null gene's errors are Student's t with scale matrix `covariance` times the gene's `factor`."""

    covariance: Array
    factor: Array
    blend: Array  # how much of `factor` each of the rival factors makes up
    weights: Array  # how much each gene looks null: the posterior mean of its precision


def fit_null(errors: Array, rivals: Array, df: float, start: Null | None) -> Null:
    """Fit the mixture to `errors` (tested columns x genes), blending the variance factors in `rivals`."""
    n_tested = len(errors)
    if start is None:
        covariance, blend = np.diag(np.median(errors**2, axis=1)), np.eye(len(rivals))[0]
    else:
        covariance, blend = start.covariance, start.blend
    if not np.all(np.diagonal(covariance) > 0):
        raise FitError("most genes have exactly no difference to test, so logo cannot estimate its null")
    factor = blend.astype(np.float32) @ rivals
    for _ in range(2):
        distances = column_sum_squares(np.linalg.inv(np.linalg.cholesky(covariance)) @ errors) / factor
        weights, scale = _fit_mixture(distances, n_tested, df)
        distances *= weights / (scale * n_tested)
        blend = _blend(rivals, factor, distances)
        factor = blend.astype(np.float32) @ rivals
        covariance = (errors * (weights / factor)) @ errors.T / errors.shape[1]
    return Null(covariance, factor, blend, weights)


def _fit_mixture(distances: Array, n_tested: int, df: float) -> tuple[Array, float]:
    """EM for the proportions and a common scale; returns each gene's weight, and the scale."""
    unit = np.median(distances) / (n_tested * special.fdtri(n_tested, df, 0.5))
    position = (np.log(np.maximum(distances / unit, np.exp(_GRID_START))) - _GRID_START) / _GRID_STEP
    below = position.astype(np.intp)
    position -= below
    size = below.max() + 2
    mass = (np.bincount(below, 1 - position, size) + np.bincount(below + 1, position, size)) / below.size
    grid = np.exp(_GRID_START + _GRID_STEP * np.arange(size))

    widths = _WIDTHS[: np.searchsorted(_WIDTHS, grid[-1]) + 2]
    is_null = widths == 1
    proportions, scale = np.where(is_null, 0.9, 0.1 / 2.0 ** np.arange(widths.size)), 1.0
    for _ in range(_EM_STEPS):
        spread = df + grid / (scale * widths[:, None])
        log_density = -(df + n_tested) / 2 * np.log(spread) - n_tested / 2 * np.log(widths[:, None])
        posterior = (proportions[:, None] + 1e-12) * np.exp(log_density - log_density.max(axis=0))
        posterior /= posterior.sum(axis=0)
        heaviness = (df + n_tested) * posterior / spread
        precision = (1 / widths) @ heaviness
        proportions = (posterior @ mass + _NULL_PRIOR * is_null) / (1 + _NULL_PRIOR)
        # The last divisor is 1 at the fixed point, and gets there sooner when df is small.
        scale = (mass * precision) @ grid / n_tested / np.sum(heaviness @ mass)
    position *= np.diff(precision)[below]
    position += precision[below]
    return position, scale * unit


def _blend(rivals: Array, factor: Array, observed: Array) -> Array:
    """One scoring step of a non-negative gamma regression of `observed * factor` on `rivals`."""
    gram, target = 1e-6 * factor.size * np.eye(len(rivals)), np.zeros(len(rivals))
    for genes in gene_blocks(factor.size):
        design = np.divide(rivals[:, genes], factor[genes], dtype=np.float64)
        gram += design @ design.T
        target += design @ observed[genes]
    best, best_gain = np.eye(len(rivals))[0], 0.0
    for chosen in list(product([False, True], repeat=len(rivals)))[1:]:
        kept, blend = np.array(chosen), np.zeros(len(rivals))
        blend[kept] = np.linalg.solve(gram[np.ix_(kept, kept)], target[kept])
        if blend.min() >= 0 and blend @ target > best_gain:
            best, best_gain = blend / blend.sum(), float(blend @ target)
    return best
