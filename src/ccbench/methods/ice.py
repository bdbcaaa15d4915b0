"""ICE: a mixed model whose kernel is the covariance of the samples over all standardised genes.

Gene y ~ N(X beta, s2 (kernel + delta I)), with its own s2 and delta. In a basis of the residual space that
diagonalises the kernel, the residual sum of squares is sum(eta^2 / (eigenvalue + delta)). One product
therefore gives every gene's likelihood on a grid of log delta, and a polynomial locates the peak.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ccbench.methods.weighted import gene_lengths, unit_genes, weighted_gram
from ccbench.stats.linalg import Array, eigenpairs_beside, gene_blocks
from ccbench.stats.regression import Estimates, f_pvalues, t_pvalues
from ccbench.study import Fit, Progress, Study, shared

_BOUND = 10  # on |log delta|. The likelihood is unbounded as delta -> 0, so this is part of the method.
_STEP = 0.2
_REACH = 4  # grid points on each side of a peak that its polynomial passes through
_LOG_DELTAS = np.arange(-round(_BOUND / _STEP) - _REACH, round(_BOUND / _STEP) + _REACH + 1) * _STEP
_DELTAS = np.exp(_LOG_DELTAS)
_STENCIL = np.arange(-_REACH, _REACH + 1)
_TO_POLYNOMIAL = np.linalg.inv(np.vander(_STENCIL, increasing=True))
_CROWDED_NOTE = (
    "The design uses over a quarter of the degrees of freedom. Maximum likelihood ignores that, "
    "so these p-values are too small; ice-reml allows for it."
)


class _Kernel(NamedTuple):
    """The kernel in the basis [design, `vectors`]."""

    vectors: Array  # samples x residual degrees of freedom
    values: Array  # its diagonal block for those
    cross: Array  # design x residual
    design: Array  # design x design

    def weights(self, deltas: Array) -> Array:
        return 1 / (self.values + deltas[:, None])

    def conditional(self, deltas: Array, weights: Array, columns: int) -> Array:
        """For each delta, the covariance of the last design coordinates given the residual ones."""
        cross = self.cross[-columns:]
        explained = weights @ (cross[:, None] * cross).reshape(columns**2, -1).T
        marginal = self.design[-columns:, -columns:] + deltas[:, None, None] * np.eye(columns)
        return marginal - explained.reshape(-1, columns, columns)


def restricted_likelihood(study: Study) -> Fit:
    """Choose delta by REML, then test by Wald's t or F."""
    kernel, df = _kernel(study), study.residual_df
    weights = kernel.weights(_DELTAS)
    log_determinant = -np.log(weights).sum(axis=1)
    parts = []
    for tested, eta in _rotated_genes(study):
        log_delta, _ = _maximise(-df * np.log(eta**2 @ weights.T) - log_determinant)
        parts.append(_estimate(study, tested, eta, log_delta))
    effect, covariance, variance = (np.concatenate(part) for part in list(zip(*parts, strict=True))[:3])
    return Fit.of(Estimates(effect, covariance, variance, df))


def maximum_likelihood(study: Study) -> Fit:
    """Compare the likelihoods with and without x. The statistic is the signed root of the chi-square.

    With several tested columns it is the chi-square over their number.
    """
    kernel, n_tested = _kernel(study), study.tested.shape[1]
    weights = kernel.weights(_DELTAS)
    design = kernel.conditional(_DELTAS, weights, len(kernel.design))
    log_determinant = np.linalg.slogdet(design)[1] - np.log(weights).sum(axis=1)
    whiten = np.linalg.inv(np.linalg.cholesky(design[:, -n_tested:, -n_tested:]))
    effects, ratios = [], []
    for tested, eta in _rotated_genes(study):
        squares = eta**2 @ weights.T
        log_delta, with_x = _maximise(-study.n_samples * np.log(squares) - log_determinant)
        for row in whiten.transpose(1, 0, 2):  # leaving x out adds its whitened coordinates to the residual
            squares += (tested @ row.T - eta @ (row @ kernel.cross[-n_tested:] * weights).T) ** 2
        _, without_x = _maximise(-study.n_samples * np.log(squares) - log_determinant)
        effects.append(_estimate(study, tested, eta, log_delta).effect)
        ratios.append(np.maximum(with_x - without_x, 0))
    effect, f = np.concatenate(effects), np.concatenate(ratios) / n_tested
    progress = Progress(notes=(_CROWDED_NOTE,) if study.residual_df < 0.75 * study.n_samples else ())
    if n_tested > 1:
        return Fit(effect, None, f, f_pvalues(f, n_tested, np.inf), progress=progress)
    z = np.copysign(np.sqrt(f), effect[:, 0])
    return Fit(effect[:, 0], None, z, t_pvalues(z, np.inf), progress=progress)


@shared
def _kernel(study: Study) -> _Kernel:
    squares, basis = study.sum_squares(), study.basis
    if np.ptp(squares) < 1e-12 * squares[0]:  # already standardised
        kernel = study.gram() / squares[0]
    else:
        kernel = weighted_gram(study, squares**-0.5)
    kernel *= (study.n_samples - 1) / study.n_genes
    values, vectors = eigenpairs_beside(kernel, basis)
    return _Kernel(vectors, np.maximum(values, 0), basis.T @ kernel @ vectors, basis.T @ kernel @ basis)


@shared
def _unit_coordinates(study: Study) -> Array:
    """Single precision will do: both likelihoods see the same rounding, so it cancels in their ratio."""
    return unit_genes(study, True) @ _kernel(study).vectors.astype(np.float32)


def _rotated_genes(study: Study) -> Iterator[tuple[Array, Array]]:
    """Yield blocks of genes, a row each: their coordinates on x, and in the residual space."""
    tested = study.design_coordinates()[-study.tested.shape[1] :]
    lengths = gene_lengths(study, True)
    for block in gene_blocks(study.n_samples, study.n_genes):
        yield tested[:, block].T, _unit_coordinates(study)[block] * lengths[block, None]


def _maximise(curves: Array) -> tuple[Array, Array]:
    """Each row's highest point within the bounds, as log delta and height. Every local peak is refined."""
    inside = curves[:, _REACH:-_REACH]
    rising = inside[:, 1:] > inside[:, :-1]
    peaks = np.ones(inside.shape, bool)
    peaks[:, 1:] = rising
    peaks[:, :-1] &= ~rising
    gene, node = np.divmod(np.flatnonzero(peaks), inside.shape[1])
    height = inside[gene, node]
    polynomial = _TO_POLYNOMIAL @ (curves[gene, node + _REACH + _STENCIL[:, None]] - height)
    powers = np.arange(1, len(polynomial))[:, None]
    slope = polynomial[1:] * powers
    bend = slope[1:] * powers[:-1]
    low, high = np.where(node > 0, -1, 0), np.where(node < inside.shape[1] - 1, 1, 0)
    offset = np.zeros(node.size)
    for _ in range(4):  # Newton's method
        step = _evaluate(slope, offset) / np.maximum(-_evaluate(bend, offset), 1e-12)
        offset = np.clip(offset + step, low, high)
    height += _evaluate(polynomial, offset)
    order = np.lexsort((-height, gene))
    best = order[np.searchsorted(gene, np.arange(len(curves)))]
    return _LOG_DELTAS[node[best] + _REACH] + _STEP * offset[best], height[best]


def _evaluate(coefficients: Array, at: Array) -> Array:
    return np.polynomial.polynomial.polyval(at, coefficients, tensor=False)


def _estimate(study: Study, tested: Array, eta: Array, log_delta: Array) -> Estimates:
    """Generalised least squares for some genes, each at its own delta."""
    kernel, n_tested, deltas = _kernel(study), tested.shape[1], np.exp(log_delta)
    weights = kernel.weights(deltas)
    covariance = kernel.conditional(deltas, weights, n_tested)
    weights *= eta
    variance = np.vecdot(weights, eta) / study.residual_df
    coordinates = tested - weights @ kernel.cross[-n_tested:].T
    to_effect = np.linalg.inv(study.design.in_basis(study.tested_basis))
    covariance = np.einsum("ij,gjk,lk->gil", to_effect, covariance, to_effect)
    return Estimates(coordinates @ to_effect.T, covariance, variance, study.residual_df)
