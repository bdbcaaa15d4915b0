"""The per-gene test that ends every two-step method."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ccbench.errors import FitError
from ccbench.stats.least_squares import solve, with_holes
from ccbench.stats.linalg import Array, column_sum_squares, orthonormalise
from ccbench.stats.moderation import moderate
from ccbench.stats.regression import Estimates
from ccbench.study import Factors, Fit, Study

_ROUNDING_SHARE = 1e-12  # of a gene's sum of squares


class Regression(NamedTuple):
    """Every gene regressed on the covariates, then the factors, then x."""

    kept: Array  # indices of the factors that are not redundant
    on_factors: Array  # coordinates, a row per kept factor
    on_tested: Array  # coordinates, a row per tested column
    triangle: Array  # the adjusted tested columns, in the basis of `on_tested`
    residual_sum_squares: Array
    df: int
    basis: Array  # orthonormal, in that order


def regress(study: Study, factors: Array) -> Regression:
    """Regress all genes with one product. Raises `FitError` where the factors leave nothing to test."""
    n_null, n_tested = study.null_basis.shape[1], study.tested.shape[1]
    basis, kept = orthonormalise(np.column_stack([study.null_basis, factors, study.tested_basis]))
    if np.count_nonzero(kept >= n_null + factors.shape[1]) < n_tested:
        raise FitError("the estimated factors determine the tested variable; try a smaller K")
    df = study.n_samples - kept.size
    if df < 1:
        raise FitError("the factors leave no residual degrees of freedom; try a smaller K")
    coordinates = study.project(basis[:, 1:])
    residual = floored_residuals(study, study.sum_squares() - column_sum_squares(coordinates))
    on_factors, on_tested = coordinates[n_null - 1 : -n_tested], coordinates[-n_tested:]
    triangle = study.design.in_basis(basis[:, -n_tested:])
    return Regression(kept[n_null:-n_tested] - n_null, on_factors, on_tested, triangle, residual, df, basis)


def floored_residuals(study: Study, sum_squares: Array) -> Array:
    """Keep what factors leave of each gene above rounding error, and refuse if that is all most have."""
    floor = _ROUNDING_SHARE * study.sum_squares()
    if np.mean(sum_squares <= floor) > 0.5:
        raise FitError("the factors explain the genes exactly, leaving no noise to test; try a smaller K")
    return np.maximum(sum_squares, floor)


def least_squares(study: Study, factors: Array, without_holes: bool = True) -> tuple[Estimates, Array]:
    """Each gene's estimates given `factors`, and the indices of the factors that are not redundant."""
    fitted, matrix = regress(study, factors), study.matrix
    variance = fitted.residual_sum_squares / fitted.df
    estimates = Estimates.from_coordinates(fitted.on_tested, fitted.triangle, variance, float(fitted.df))
    if without_holes and matrix.missing is not None:
        equations = with_holes(matrix.values, matrix.missing, fitted.basis, matrix.whitening)
        estimates = solve(equations, fitted.triangle, estimates)
    return estimates, fitted.kept


def adjusted_test(study: Study, factors: Factors, moderated: bool = False) -> Fit:
    """Regress each gene's observed values on the covariates, the factors and x, taking the factors as known.

    With `moderated`, the genes' variances are shrunk towards a common prior as in limma.
    """
    estimates, kept = least_squares(study, factors.values)
    diagnostics = {}
    if moderated:
        variance, df, diagnostics["prior_variance"], diagnostics["prior_df"] = moderate(*estimates[2:])
        estimates = estimates._replace(variance=variance, df=df)
    dropped = factors.progress.dropped + factors.values.shape[1] - kept.size
    return Fit.of(
        estimates,
        factors=factors.values[:, kept],
        k_used=kept.size,
        progress=replace(factors.progress, dropped=dropped),
        diagnostics=diagnostics,
    )
