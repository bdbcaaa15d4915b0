"""Ridge regression across genes, of the coordinates that carry x on those that do not."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from ccbench.methods.logo.rotation import Rotation, gene_blocks
from ccbench.methods.logo.spectrum import smallest_ridge
from ccbench.stats.linalg import Array, column_sum_squares

_RIDGES = np.geomspace(1e-6, 100, 25)  # as multiples of the mean eigenvalue
_SMALLEST_HELD_OUT_SHARE = 1e-4  # of 1 - leverage: single precision cannot resolve less


class HeldOut(NamedTuple):
    """One weighted regression, with each gene's results as if it had been left out."""

    errors: Array  # tested columns x genes: what the other genes fail to predict
    noise: Array  # the gene's own variance, up to a factor that all genes share
    leverage: Array
    mean_noise: float  # weighted
    contrast: Array  # samples x tested columns: a gene's error is this combination of its values
    whitener: Array  # lower triangular; whitener.T @ whitener is the inverse of the penalised Gram matrix
    ridge: float


class GeneRegression:
    """Chooses a ridge penalty, then fits the regression under any weights."""

    def __init__(self, rotation: Rotation) -> None:
        self._rotation = rotation
        self._ridge = _choose_ridge(rotation)

    def first_weights(self) -> Array:
        """The inverse of each gene's held-out noise, before any gene is weighted."""
        residual, precision = self._rotation.residual, 1 / (self._rotation.eigenvalues + self._ridge)
        leverage = np.einsum("a,ag,ag->g", precision.astype(np.float32), residual, residual)
        return np.maximum(1 - leverage, _SMALLEST_HELD_OUT_SHARE, dtype=np.float64) / leverage

    def fit(self, weights: Array) -> HeldOut:
        """Fit with a weight per gene, and hold each gene out by the Sherman-Morrison identity."""
        rotation = self._rotation
        root = np.sqrt(weights / weights.mean())
        gram = np.zeros((len(rotation.residual),) * 2, np.float32, order="F")
        for block in self._weighted(root):
            gram = blas.ssyrk(1, block, 1, gram, trans=True, lower=True, overwrite_c=True)
        # The penalty keeps its size relative to the many small eigenvalues, not to the few large ones.
        precision = 1 / (rotation.eigenvalues + self._ridge)
        ridge = self._ridge * (np.diagonal(gram) @ precision) / (rotation.eigenvalues @ precision)
        gram[np.diag_indices_from(gram)] += ridge
        # On the principal axes it is nearly diagonal, so single precision factors it well.
        factor = cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
        whitener = lapack.strtri(factor, lower=True, overwrite_c=True)[0]

        lengths = [column_sum_squares(times_lower(block, whitener, True).T) for block in self._weighted(root)]
        leverage = np.minimum(np.concatenate(lengths), 1 - _SMALLEST_HELD_OUT_SHARE, dtype=np.float64)
        products = rotation.residual @ (rotation.tested * root**2).T.astype(np.float32)
        slopes = whitener.T @ (whitener @ products)
        errors = (rotation.tested - slopes.T @ rotation.residual) / (1 - leverage)
        noise = leverage / (1 - leverage) / root**2
        contrast = rotation.tested_basis - rotation.residual_basis @ slopes
        return HeldOut(
            errors, noise, leverage, float(np.mean(noise * root**2)), contrast, whitener, float(ridge)
        )

    def _weighted(self, root: Array) -> Iterator[Array]:
        """Blocks of genes, a row each, times their `root`."""
        for genes in gene_blocks(root.size):
            yield (self._rotation.residual[:, genes] * root[genes].astype(np.float32)).T


def times_lower(rows: Array, triangle: Array, transposed: bool = False) -> Array:
    """`rows @ triangle` in single precision, in half the time of a full product. It may overwrite `rows`."""
    return blas.strmm(1, triangle, rows, side=1, lower=True, trans_a=transposed, overwrite_b=True)


def _choose_ridge(rotation: Rotation) -> float:
    """The penalty under which held-out genes are likeliest, each with its own scale."""
    n_axes, n_genes = rotation.residual.shape
    floor = smallest_ridge(rotation.eigenvalues, rotation.df, n_genes)
    ridges = np.maximum(_RIDGES * rotation.eigenvalues.sum() / rotation.df, floor)
    precisions = (1 / (rotation.eigenvalues + ridges[:, None])).astype(np.float32)
    loss = n_genes * (
        (rotation.df - n_axes) * np.log(ridges) - np.log(precisions, dtype=np.float64).sum(axis=1)
    )
    for genes in gene_blocks(n_genes):
        leverage = precisions @ np.square(rotation.residual[:, genes])
        loss[leverage.max(axis=1) > 1 - 10 * _SMALLEST_HELD_OUT_SHARE] = np.inf
        kept = np.maximum(1 - leverage, _SMALLEST_HELD_OUT_SHARE)
        loss += (rotation.df * np.log(leverage / kept) + np.log(kept)).sum(axis=1, dtype=np.float64)
    return float(ridges[np.argmin(loss)])
