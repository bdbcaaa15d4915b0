"""The measurements, and the products of them that need no design."""

import numpy as np

from ccbench.errors import InputError
from ccbench.stats.linalg import Array, column_sum_squares, residualise_gram
from ccbench.stats.products import Products, shared

# Sums of squares of uncentred genes lose (mean / sd)^2 of their precision; past this ratio we centre a copy.
_LARGEST_MEAN_TO_SD = 100


class Matrix:
    """Samples x genes, read-only. Studies of one matrix share its products.

    values     on the analysed scale, and finite
    missing    a mask of the values that were filled in, which tests leave out
    counts     the raw counts behind the values, for methods that model them
    whitening  samples x samples; `values` is this times the measurements, so that its rows are independent.
               `missing` and `counts` refer to the measurements
    """

    def __init__(
        self,
        values: Array,
        *,
        missing: Array | None = None,
        counts: Array | None = None,
        whitening: Array | None = None,
    ) -> None:
        self.values = np.ascontiguousarray(values, dtype=np.float64).view()
        if self.values.ndim != 2 or self.values.size == 0:
            raise InputError(f"expression must be a samples x genes matrix, got shape {np.shape(values)}")
        self.values.flags.writeable = False
        self.n_samples, self.n_genes = self.values.shape
        self.missing = missing if missing is not None and missing.any() else None
        self.counts, self.whitening = counts, whitening
        self.products = Products()

    def genes(self, chosen: Array) -> Matrix:
        """The matrix of some genes, given as a mask or as indices."""
        missing, counts = (None if part is None else part[:, chosen] for part in (self.missing, self.counts))
        values = self.values.take(np.arange(self.n_genes)[chosen], axis=1)
        return Matrix(values, missing=missing, counts=counts, whitening=self.whitening)

    @shared
    def means(self) -> Array:
        """Each gene's mean."""
        return np.full(self.n_samples, 1 / self.n_samples) @ self.values

    @shared
    def centred(self) -> Array:
        """A copy with each gene's mean removed. `project` and `gram` are cheaper where they will do."""
        return self.values - self.means()

    @shared
    def _conditioned(self) -> tuple[Array, Array]:
        """The matrix up to a shift per gene, safe to multiply, and each gene's centred sum of squares."""
        with np.errstate(invalid="ignore", over="ignore"):
            raw = column_sum_squares(self.values)
        if not np.isfinite(raw).all():
            raise InputError("the matrix holds missing, infinite or absurdly large values")
        about_mean = raw - self.n_samples * self.means() ** 2
        if (about_mean * _LARGEST_MEAN_TO_SD**2 >= raw).all():
            return self.values, about_mean
        return self.centred(), column_sum_squares(self.centred())

    def sum_squares(self) -> Array:
        """Each gene's sum of squares about its mean."""
        return self._conditioned()[1]

    def project(self, vectors: Array) -> Array:
        """`vectors.T @ centred`, without forming the centred matrix."""
        return (vectors - vectors.mean(axis=0)).T @ self._conditioned()[0]

    def combine(self, weights: Array) -> Array:
        """`centred @ weights.T`, for a row of gene weights per combination."""
        sums = (weights @ self._conditioned()[0].T).T  # the faster way round
        return sums - sums.mean(axis=0)

    def centred_genes(self, genes: slice | Array) -> Array:
        """`centred[:, genes]` as a new array, for a slice or an array of indices."""
        return self.values[:, genes] - self.means()[genes]

    @shared
    def gram(self) -> Array:
        """`centred @ centred.T`, samples x samples."""
        values = self._conditioned()[0]
        return residualise_gram(values @ values.T, np.full((self.n_samples, 1), self.n_samples**-0.5))
