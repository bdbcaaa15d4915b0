"""Bases, projections and leading eigenvectors."""

from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[Any]

RANK_TOLERANCE = 1e-7  # R's rule: a column is redundant once less than this share of its length is left
_LANCZOS_FROM = 300  # samples; a dense eigensolver's cost grows with their cube


def orthonormalise(columns: Array) -> tuple[Array, Array]:
    """Return an orthonormal basis built from `columns` in order, and the indices of those that it kept.

    A column in the span of the earlier ones is dropped, whatever its scale. Each basis vector points
    the way its column does.
    """
    lengths = np.linalg.norm(columns, axis=0)
    kept = np.flatnonzero(lengths > 0)
    while True:
        basis, triangle = np.linalg.qr(columns[:, kept] / lengths[kept])
        diagonal = np.diagonal(triangle)
        redundant = np.flatnonzero(np.abs(diagonal) < RANK_TOLERANCE)
        if redundant.size == 0:
            return basis * np.sign(diagonal), kept[: diagonal.size]
        kept = np.delete(kept, redundant[0])  # later pivots are not to be trusted after a redundant one


def residualise(values: Array, basis: Array) -> Array:
    """Remove from each column of `values` its projection on the orthonormal `basis`."""
    return values - basis @ (basis.T @ values)


def residualise_gram(gram: Array, basis: Array) -> Array:
    """Turn the Gram matrix YY' into that of Y's residuals on the orthonormal `basis`."""
    return residualise(residualise(gram, basis).T, basis)


def whiten(values: Array, whitening: Array | None) -> Array:
    return values if whitening is None else whitening @ values


def unwhiten(values: Array, whitening: Array | None) -> Array:
    return values if whitening is None else np.linalg.solve(whitening, values)


def explained_share(values: Array, columns: Array, basis: Array) -> float:
    """The adjusted R² of a vector on `columns`, given an orthonormal `basis` that has an intercept."""
    added = orthonormalise(np.column_stack([basis, columns - columns.mean(axis=0)]))[0][:, basis.shape[1] :]
    left, df = residualise(values, basis), len(values) - basis.shape[1]
    if added.shape[1] >= df:
        return 0.0
    return float(1 - np.sum(residualise(left, added) ** 2) / (left @ left) * df / (df - added.shape[1]))


def eigenpairs_beside(gram: Array, basis: Array) -> tuple[Array, Array]:
    """All the eigenpairs of a Gram matrix in the space orthogonal to the orthonormal `basis`, ascending."""
    # The basis gets a negative eigenvalue, which parts it from any zeros among the others.
    within = residualise_gram(gram, basis)
    within -= basis @ (basis.T * gram.trace() / len(gram))
    values, vectors = scipy.linalg.eigh(within.T, driver="evd", overwrite_a=True, check_finite=False)
    return values[basis.shape[1] :], vectors[:, basis.shape[1] :]


def top_eigenpairs(gram: Array, count: int) -> tuple[Array, Array]:
    """Return the `count` largest eigenvalues of a symmetric matrix, descending, and their eigenvectors."""
    size = len(gram)
    if count == 0:
        return np.empty(0), np.empty((size, 0))
    if size >= max(_LANCZOS_FROM, 20 * count) and gram.any():
        from scipy.sparse.linalg import eigsh  # slow to import, and small studies do without

        start = np.random.default_rng(0).standard_normal(size).astype(gram.dtype)
        values, vectors = eigsh(gram, count, which="LA", v0=start)
    else:
        wanted = (max(size - count, 0), size - 1)
        values, vectors = scipy.linalg.eigh(gram, subset_by_index=wanted, check_finite=False)
    # Each vector's largest entry is made positive, since solvers leave the sign to rounding.
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(values.size)])
    return values[::-1], np.ascontiguousarray((vectors * signs)[:, ::-1])


def gene_blocks(n_samples: int, n_genes: int) -> list[slice]:
    """Cut the genes into runs that stay in cache, yet are long enough for fast matrix products."""
    width = max(2 * n_samples, min(2**19 // n_samples, 4096))
    return [slice(start, start + width) for start in range(0, n_genes, width)]


def column_sum_squares(values: Array) -> Array:
    """Sum the squares down each column, without a temporary the size of `values`."""
    return np.einsum("ij,ij->j", values, values)
