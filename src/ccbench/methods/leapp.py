"""LEAPP: rotate x into one coordinate, then treat its effects as outliers in a regression on loadings."""

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import floored_residuals
from ccbench.methods.components import components_of
from ccbench.methods.options import Iterations
from ccbench.methods.weighted import weighted_gram
from ccbench.stats.linalg import Array, column_sum_squares, orthonormalise, residualise
from ccbench.stats.outliers import find_outliers
from ccbench.stats.regression import t_pvalues
from ccbench.stats.robust import mad
from ccbench.study import Fit, Progress, Study


def leapp(study: Study, k: int, *, sparse: bool = True, iterations: Iterations = 11) -> Fit:
    """With `sparse`, most effects are exactly 0. Without it, the regression is plain least squares."""
    loadings, noise, progress = _loadings_and_noise(study, k, iterations)
    basis = orthonormalise(loadings.T)[0]
    response = study.design_coordinates()[-1] / noise
    if sparse:
        residual, outliers = find_outliers(basis.T, response)
        spread = mad(residual[~outliers])
        if spread < 1e-8:
            raise FitError("LEAPP cannot scale its test: half of the genes have the same statistic")
        z, signal = residual / spread, residual * outliers
    else:
        z = signal = residualise(response, basis)
    effect = signal * noise / study.tested_length()
    return Fit(effect, None, z, t_pvalues(z, np.inf), k_used=len(loadings), progress=progress)


def _loadings_and_noise(study: Study, k: int, iterations: int) -> tuple[Array, Array, Progress]:
    """Alternate components of the genes over their noise levels, and the noise levels that those leave."""
    n_rows = study.n_samples - 1
    row_sum = _sum_of_rotated_rows(study.tested_basis[:, 0])

    def update(components: Array) -> tuple[Array, Array]:
        # The original subtracts the mean of the rotated rows, so the order of samples matters slightly.
        mean = residualise(residualise(row_sum, study.basis), components) / np.sqrt(n_rows)
        coordinates = study.project(np.column_stack([components, mean]))
        residual = floored_residuals(study, study.residual_sum_squares() - column_sum_squares(coordinates))
        return coordinates[:-1], np.sqrt(residual / (n_rows - 1))

    noise, gram = np.ones(study.n_genes), study.gram()
    for rounds in range(1, iterations + 1):
        previous = noise
        coordinates, noise = update(components_of(gram, k, study.basis)[1])
        converged = k == 0 or bool(np.abs(noise - previous).sum() < 1e-4 * previous.sum())
        if converged or rounds == iterations:
            break
        gram = weighted_gram(study, 1 / noise)  # single precision would reach the sixth digit of log p
    return coordinates / previous, noise, Progress(rounds, converged, dropped=k - len(coordinates))


def _sum_of_rotated_rows(direction: Array) -> Array:
    """Sum all rows but the first of the Householder reflection whose first row is `direction`, up to sign."""
    mirror = direction.copy()
    mirror[0] += 1 if direction[0] >= 0 else -1
    rows = np.ones(direction.size)
    rows[0] = 0
    return rows - 2 * mirror * (mirror @ rows) / (mirror @ mirror)
