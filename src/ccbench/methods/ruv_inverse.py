"""RUV-inverse: RUV-4 with every residual direction as a factor, and variances from random covariates."""

from dataclasses import replace

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import floored_residuals
from ccbench.methods.components import principal_components
from ccbench.stats.linalg import Array, column_sum_squares, eigenpairs_beside, gene_blocks
from ccbench.stats.regression import Estimates
from ccbench.study import Fit, Progress, Study

_ZERO_SHARE = 1e-11  # of a Gram matrix's trace
_LOG_STEP = 0.25  # the trapezoid rule is exact to rounding with this


def ruvinv(study: Study) -> Fit:
    """Needs many more control genes than samples."""
    return _inverse(study, 0)


def ruvrinv(study: Study, k: int) -> Fit:
    """With a ridge: the sum of the control genes' noise variances, given `k` factors."""
    components = principal_components(study, k, True)[1]
    used = components.shape[1]
    left = study.residual_sum_squares() - column_sum_squares(study.project(components))
    ridge = floored_residuals(study, left)[study.controls].sum() / (study.residual_df - used)
    result = _inverse(study, ridge)
    progress = replace(result.progress, dropped=k - used)
    return replace(result, k_used=used, progress=progress, diagnostics={"ridge": ridge})


def _inverse(study: Study, ridge: float) -> Fit:
    assert study.controls is not None  # the registry entry has `fitting` check it
    controls = study.centred_genes(np.flatnonzero(study.controls))
    if controls.shape[1] <= (0 if ridge else study.residual_df):
        needed = (
            "control genes" if ridge else f"over {study.residual_df} control genes, unless it has a ridge"
        )
        raise FitError(f"RUV-inverse needs {needed}, and there are {controls.shape[1]}")
    gram = controls @ controls.T
    values, vectors = _usable_directions(study, gram, ridge)
    slopes = vectors.T @ (gram @ study.tested_basis) / values[:, None]
    weights = _variance_weights(values)

    variance, scaled = np.empty(study.n_genes), vectors * np.sqrt(weights)
    for block in gene_blocks(study.n_samples, study.n_genes):
        variance[block] = column_sum_squares(scaled.T @ study.centred_genes(block))
    contrasts = (study.tested_basis - vectors @ slopes) @ np.linalg.inv(
        study.design.in_basis(study.tested_basis)
    ).T
    variance = floored_residuals(study, variance * values.size) / values.size
    estimates = Estimates(
        study.project(contrasts).T, contrasts.T @ contrasts, variance, 1 / (weights @ weights)
    )
    unused = study.residual_df - values.size
    note = f"{unused} of the residual directions held no noise, as when a sample is a copy, and went unused."
    return Fit.of(estimates, progress=Progress(notes=(note,) if unused else ()))


def _usable_directions(study: Study, gram: Array, ridge: float) -> tuple[Array, Array]:
    """Residual eigenvalues plus the ridge, and their directions, without those that repeated samples make.

    Such a direction holds no noise, yet would decide every gene's variance.
    """
    values, vectors = eigenpairs_beside(gram, study.basis)
    usable = values > _ZERO_SHARE * gram.trace()
    if ridge and not usable.all():  # few controls also leave empty directions, in which other genes vary
        empty = vectors[:, ~usable]
        spread, turn = np.linalg.eigh(empty.T @ study.gram() @ empty)
        vectors[:, ~usable], usable[~usable] = empty @ turn, spread > _ZERO_SHARE * study.gram().trace()
    values, vectors = values[usable] + ridge, vectors[:, usable]
    smooth = np.flatnonzero(values[3:] <= 10 * values[:-3])  # the original stops unless the first one is
    if smooth.size == 0:
        raise FitError("RUV-inverse needs 4 residual directions in which the control genes vary alike")
    return values[smooth[0] :], vectors[:, smooth[0] :]


def _variance_weights(values: Array) -> Array:
    """Each direction's expected share in the effect of a random covariate."""
    terms = np.exp(np.arange(-40, 40, _LOG_STEP))[:, None] * (values.min() / values) ** 2
    weights = np.exp(-np.log1p(terms).sum(axis=1) / 2) @ (terms / (1 + terms))
    return weights / weights.sum()
