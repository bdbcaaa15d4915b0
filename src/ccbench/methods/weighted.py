"""Gram matrices and components of reweighted genes, in single precision where that is enough."""

import numpy as np

from ccbench.methods.components import components_of
from ccbench.stats.linalg import Array, gene_blocks
from ccbench.study import Study, shared

# Single precision errs by about 1e-7 of the largest eigenvalue, which must not blur the last one wanted.
_SMALLEST_SINGLE_PRECISION_SHARE = 1e-4
_NEGLIGIBLE_SHARE = 1e-8  # of the trace, for all the genes left out together


def gene_lengths(study: Study, residual: bool) -> Array:
    """Each gene's length after centring, or after removing the whole design if `residual`."""
    return np.sqrt(study.residual_sum_squares() if residual else study.sum_squares())


@shared
def unit_genes(study: Study, residual: bool) -> Array:
    """The genes over `gene_lengths`, as single-precision rows. No scale of data can overflow them."""
    rows = np.empty((study.n_genes, study.n_samples), np.float32)
    lengths = gene_lengths(study, residual)
    for block in gene_blocks(study.n_samples, study.n_genes):
        values = study.centred_genes(block)
        if residual:
            values -= study.basis @ study.design_coordinates()[:, block]
        values /= lengths[block]
        rows[block] = values.T
    return rows


def weighted_gram(study: Study, weights: Array) -> Array:
    """The Gram matrix of the centred genes, each times its weight, in double precision."""
    gram = np.zeros((study.n_samples, study.n_samples))
    for block in gene_blocks(study.n_samples, study.n_genes):
        values = study.centred_genes(block)
        values *= weights[block]
        gram += values @ values.T
    return gram


def weighted_components(study: Study, weights: Array, k: int) -> Array:
    """The top `k` eigenvectors of `weighted_gram`, to about six digits and in half the time."""
    values, vectors = components_of(_single_precision_gram(study, weights), k)
    if values.size == k and values[-1] > _SMALLEST_SINGLE_PRECISION_SHARE * values[0]:
        return vectors - vectors.mean(axis=0)  # rounding leaves them a shade off centre
    return components_of(weighted_gram(study, weights), k)[1]


def _single_precision_gram(study: Study, weights: Array) -> Array:
    """Up to scale, and without the genes whose weight is too small to count."""
    lengths = weights * gene_lengths(study, False)
    lengths = (lengths / lengths.max()).astype(np.float32)
    genes = np.flatnonzero(lengths**2 > _NEGLIGIBLE_SHARE * np.mean(lengths**2))
    gram = np.zeros((study.n_samples, study.n_samples))
    for block in gene_blocks(study.n_samples, genes.size):
        rows = unit_genes(study, False)[genes[block]]
        rows *= lengths[genes[block], None]
        gram += rows.T @ rows
    return gram
