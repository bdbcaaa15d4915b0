"""Filling in missing values, for the methods that need a whole matrix. Tests leave them out again."""

import numpy as np

from ccbench.stats.least_squares import with_holes
from ccbench.stats.linalg import Array, orthonormalise, top_eigenpairs

_MOST_COMPONENTS = 10


def fill_missing(values: Array, missing: Array, covariates: Array | None = None) -> None:
    """Fill each gene's holes, in place, from its regression on the covariates and leading components.

    The tested variable takes no part. A gene's mean would be simpler, but would leave in each hole an error
    as large as the confounders' effect, which no method can then remove.
    """
    np.copyto(values, 0.0, where=missing)
    means = values.sum(axis=0) / (len(values) - missing.sum(axis=0))
    np.copyto(values, means, where=missing)
    subset = values[:, :: max(1, values.shape[1] // 5000)]
    subset = subset - subset.mean(axis=0)
    count = min(_MOST_COMPONENTS, len(values) // 10, subset.shape[1] // 20)
    columns = [np.ones(len(values)), top_eigenpairs(subset @ subset.T, count)[1]]
    if covariates is not None:
        columns.insert(1, covariates - covariates.mean(axis=0))
    basis = orthonormalise(np.column_stack(columns))[0]
    for genes, cross, products, _, _ in with_holes(values, missing, basis):
        fitted = means[genes] + basis @ np.linalg.solve(cross, products[:, :, None])[:, :, 0].T
        values[:, genes] = np.where(missing[:, genes], fitted, values[:, genes])
