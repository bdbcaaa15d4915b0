"""The matrix with a fit's correction taken out, for pictures."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.data.prepared import Prepared
from ccbench.methods.adjusted_test import least_squares
from ccbench.methods.choose_k import choose_k
from ccbench.methods.components import principal_components
from ccbench.methods.fitting import fit as fit_method
from ccbench.stats.linalg import Array, residualise
from ccbench.study import Fit, Matrix, Study


class Correction(NamedTuple):
    """What is removed from the measured values is `scores @ loadings`."""

    scores: Array  # samples x directions
    loadings: Array  # directions x genes

    def applied(self, values: Array, genes: Array | slice = slice(None)) -> Array:
        """`values` has the samples of these genes."""
        return values - self.scores @ self.loadings[:, genes]


def correction(prepared: Prepared, fit: Fit) -> Correction:
    """Remove the fit's factors, or else the residuals' leading components, and leave the fit's effects."""
    study = prepared.study
    factors = fit.factors
    if factors is None:
        factors = principal_components(study, choose_k(study, "auto"), True)[1]
    estimates, kept = least_squares(study, factors)
    scores = residualise(factors[:, kept], study.null_basis)
    loadings = study.project(np.linalg.pinv(residualise(scores, study.basis)).T)
    if fit.lead is not None and fit.lead.reading == "total":
        loadings = _sparing(loadings, np.nan_to_num(estimates.effect), study.residual_sum_squares())

    if fit.effect is not None:
        rows = study.design.contrast_rows()
        wanted = np.column_stack([np.asarray(test.effect) for test in fit.tests])
        on_basis = rows @ np.linalg.inv(study.design.in_basis(study.tested_basis))
        excess = np.linalg.pinv(on_basis) @ np.nan_to_num(estimates.effect @ rows.T - wanted).T
        scores, loadings = np.hstack([scores, study.tested_basis]), np.vstack([loadings, excess])
    return Correction(prepared.rows.to_samples(scores), loadings)


def _sparing(loadings: Array, effects: Array, noise: Array) -> Array:
    """Keep each sample's place along the effects, or every sample would look typical of its group."""
    weighted = effects / noise[:, None]
    return loadings - loadings @ weighted @ np.linalg.pinv(effects.T @ weighted) @ effects.T


def fit_in_beta(prepared: Prepared, removed: Correction) -> Fit:
    """Least squares on the corrected M-values turned back into beta values."""
    study = prepared.study
    betas = special.expit(removed.applied(prepared.sample_values) * np.log(2))
    matrix = Matrix(
        prepared.rows.from_samples(betas), missing=study.matrix.missing, whitening=study.matrix.whitening
    )
    return fit_method(Study(matrix, study.design), "none")
