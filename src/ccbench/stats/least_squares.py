"""Least squares where each gene has its own samples or its own weights."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ccbench.stats.linalg import Array, column_sum_squares
from ccbench.stats.regression import Estimates

_BATCH_CELLS = 2_000_000
_RIDGE = 1e-11  # keeps a gene solvable when, say, one batch is missing from it entirely
_LARGEST_VARIANCE_INFLATION = 1e7  # past this, only the ridge determines the effect


class Equations(NamedTuple):
    """The normal equations of some genes on an orthonormal basis, whose first column is constant."""

    genes: Array
    cross: Array  # genes x basis x basis
    products: Array  # genes x basis
    total: Array  # each gene's sum of squares
    n_samples: int


def with_holes(
    values: Array, missing: Array, basis: Array, whitening: Array | None = None
) -> Iterator[Equations]:
    """The equations of the incomplete genes on their observed samples, in batches with equally many holes.

    Leaving a sample out is the same as giving it a column of its own: `whitening`'s, if there is one.
    """
    counts, (n_samples, width) = missing.sum(axis=0), basis.shape
    if whitening is not None:
        overlaps, on_samples = whitening.T @ whitening, whitening.T @ basis
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for genes in _batches(alike, max(n_samples, max(width, count) * (width + count))):
            holes = np.nonzero(missing[:, genes].T)[1].reshape(genes.size, count)
            centred = values[:, genes] - values[:, genes].mean(axis=0)
            if whitening is None:
                lost = np.dstack([basis[holes], np.take_along_axis(centred.T, holes, 1)])
            else:
                lost = np.dstack([on_samples[holes], np.take_along_axis(centred.T @ whitening, holes, 1)])
                lost = np.linalg.solve(np.linalg.cholesky(overlaps[holes[:, :, None], holes[:, None]]), lost)
            lost = lost.transpose(0, 2, 1) @ lost
            yield Equations(
                genes,
                (1 + _RIDGE) * np.eye(width) - lost[:, :-1, :-1],
                centred.T @ basis - lost[:, :-1, -1],
                column_sum_squares(centred) - lost[:, -1, -1],
                n_samples - count,
            )


def with_weights(values: Array, weights: Array, basis: Array) -> Iterator[Equations]:
    """The equations of all genes, with a positive weight for each value."""
    n_samples, width = basis.shape
    pairs = (basis[:, :, None] * basis[:, None]).reshape(n_samples, -1)
    for genes in _batches(np.arange(values.shape[1]), max(n_samples, width**2)):
        centred, own = values[:, genes] - values[:, genes].mean(axis=0), weights[:, genes]
        weighted = own * centred
        cross = (own.T @ pairs).reshape(-1, width, width)
        yield Equations(genes, cross, weighted.T @ basis, np.einsum("ij,ij->j", weighted, centred), n_samples)


def _batches(genes: Array, cells_each: int) -> list[Array]:
    return np.array_split(genes, min(genes.size, 1 + genes.size * cells_each // _BATCH_CELLS))


def solve(equations: Iterable[Equations], triangle: Array, others: Estimates) -> Estimates:
    """Replace, in `others`, the estimates of the genes that have equations.

    The adjusted tested columns are the basis's last columns times `triangle`. A gene whose samples cannot
    tell their effects gets NaN.
    """
    width, to_effect = len(triangle), np.linalg.inv(triangle)
    effect, variance = others.effect.copy(), others.variance.copy()
    covariance = np.broadcast_to(others.covariance, (len(effect), width, width)).copy()
    df = np.full(len(effect), others.df, dtype=float)
    for genes, cross, products, total, n_samples in equations:
        left = n_samples - cross.shape[1]
        selectors = np.broadcast_to(np.eye(cross.shape[1])[:, -width:], (*products.shape, width))
        solved = np.linalg.solve(cross, np.dstack([products, selectors]))
        residual, inverse = total - np.vecdot(products, solved[:, :, 0]), solved[:, -width:, 1:]
        inflation = np.trace(inverse, axis1=1, axis2=2) * cross[:, 0, 0]
        valid = (left > 0) & (residual > 1e-9 * total) & (inflation > 0)
        valid &= inflation < _LARGEST_VARIANCE_INFLATION
        effect[genes] = np.where(valid[:, None], solved[:, -width:, 0] @ to_effect.T, np.nan)
        variance[genes] = np.where(valid, residual / max(left, 1), np.nan)
        covariance[genes[valid]] = to_effect @ inverse[valid] @ to_effect.T
        df[genes] = max(left, 1)
    return Estimates(effect, covariance, variance, df)
