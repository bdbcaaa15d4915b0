"""cate: maximum-likelihood factors, a robust regression of effects on loadings, and an empirical null."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import floored_residuals
from ccbench.methods.components import principal_components
from ccbench.methods.options import Iterations, Tolerance
from ccbench.stats.linalg import Array, column_sum_squares, residualise
from ccbench.stats.regression import t_pvalues
from ccbench.stats.robust import huber, mad
from ccbench.study import Fit, Progress, Study


class _FactorModel(NamedTuple):
    loadings: Array  # factors x genes
    variance: Array  # of each gene's noise
    scores: Array  # samples x factors, by generalised least squares
    progress: Progress


def cate(
    study: Study,
    k: int,
    *,
    calibrate: bool = True,
    iterations: Iterations = 1000,
    tolerance: Tolerance = 1e-6,
) -> Fit:
    """With `calibrate`, the statistics get median 0 and MAD 1, and the standard errors the same scaling."""
    n_samples = study.n_samples
    model = _factor_analysis(study, k, iterations, tolerance)
    length = study.tested_length()
    uncorrected = study.design_coordinates()[-1] / length
    x_scale = np.linalg.norm(study.tested) / np.sqrt(n_samples - 1)  # uncentred, as in the original
    slopes = huber(model.loadings, uncorrected, 100, np.sqrt(model.variance / n_samples) / x_scale)

    effect = uncorrected - slopes @ model.loadings
    se = np.sqrt(model.variance * (length**-2 + slopes @ slopes / n_samples))
    z = effect / se
    if calibrate:
        spread = mad(z)
        if spread < 1e-8:
            raise FitError("cate cannot calibrate its test: half of the genes have the same statistic")
        z, se = (z - np.median(z)) / spread, se * spread
    confounding = n_samples * x_scale**2 * (slopes @ slopes)
    return Fit(
        effect,
        se,
        z,
        t_pvalues(z, np.inf),
        factors=model.scores + study.tested * slopes,
        k_used=slopes.size,
        progress=model.progress,
        diagnostics={"confounding_p": special.chdtrc(slopes.size, confounding)} if slopes.size else {},
    )


def _factor_analysis(study: Study, k: int, iterations: int, tolerance: float) -> _FactorModel:
    """EM on the residuals, started from their principal components."""
    df, total = study.residual_df, study.residual_sum_squares()
    contrasts = principal_components(study, k, True)[1] / np.sqrt(df)
    loadings = study.project(contrasts)  # true of every round, which spares two products over the genes
    variance = floored_residuals(study, total - df * column_sum_squares(loadings)) / df
    previous = -np.inf
    for rounds in range(iterations + 1):
        sums = residualise(study.combine(loadings / variance), study.basis)
        information = sums.T @ contrasts
        precision = np.eye(len(loadings)) + information
        covariance = np.linalg.inv(precision)
        scores = sums @ covariance
        likelihood = (
            (np.vdot(scores, sums) - (total / variance).sum()) / df
            - np.log(variance).sum()
            - np.linalg.slogdet(precision)[1]
        )
        converged = bool(abs(likelihood - previous) < tolerance * abs(likelihood))
        if converged or rounds == iterations:
            break
        previous = likelihood if rounds else -np.inf  # the start is not compared with anything
        moments = df * covariance + scores.T @ scores
        contrasts = np.linalg.solve(moments, scores.T).T
        fitted, old, loadings = moments @ loadings, loadings, study.project(contrasts)
        residual = total + np.einsum("kp,kp->p", fitted, old) - 2 * np.einsum("kp,kp->p", fitted, loadings)
        variance = floored_residuals(study, residual) / df
    progress = Progress(rounds, converged, dropped=k - len(loadings))
    return _FactorModel(loadings, variance, np.linalg.solve(information, sums.T).T, progress)
