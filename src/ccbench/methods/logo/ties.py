"""Allow for tied values, such as zero counts: they hide noise, and make genes repeat each other."""

import numpy as np

from ccbench.methods.logo.rotation import gene_blocks
from ccbench.stats.linalg import Array
from ccbench.study import Study


def tie_inflation(study: Study) -> Array:
    """The factor, at least 1, that lifts each gene's residual variance to what its ties may hide.

    Tied values stand for any in a bin as wide as the step to the gene's nearest other value, and a
    uniform error in that bin has variance step^2 / 12.
    """
    residual, ceiling = study.residual_sum_squares(), study.sum_squares() / 2
    inflation = np.ones(study.n_genes)
    candidates = np.flatnonzero(residual < ceiling)
    for block in gene_blocks(candidates.size):
        genes = candidates[block]
        steps = np.diff(np.sort(study.expression[:, genes].T), prepend=-np.inf, append=np.inf)
        tied = steps == 0
        if not tied.any():
            continue
        position = np.arange(steps.shape[1])
        below = np.maximum.accumulate(np.where(tied, 0, position), axis=1)[:, :-1]
        above = np.minimum.accumulate(np.where(tied, position[-1], position)[:, ::-1], axis=1)[:, -2::-1]
        nearest = np.minimum(np.take_along_axis(steps, below, 1), np.take_along_axis(steps, above, 1))
        hidden = np.mean(nearest**2 * (tied[:, :-1] | tied[:, 1:]), axis=1) / 12 * study.residual_df
        inflation[genes] = np.maximum(np.minimum(hidden, ceiling[genes]) / residual[genes], 1)
    return inflation


def distinct_genes(study: Study) -> float:
    """How many genes the matrix is worth, given that some repeat another's values up to shift and scale."""
    probe = np.random.default_rng(0).standard_normal((study.n_samples, 1))  # any generic direction will do
    keys = np.abs(study.project(probe)[0]) / np.sqrt(study.sum_squares())
    counts = np.unique(keys.round(9), return_counts=True)[1]
    return float(study.n_genes**2 / (counts @ counts))
