"""Gram matrices of many overlapping sets of genes."""

from collections.abc import Iterator

import numpy as np

from ccbench.stats.linalg import Array, gene_blocks
from ccbench.study import Study, shared

_SETS_AT_ONCE = 4


@shared
def _gene_rows(study: Study) -> Array:
    """The centred genes as rows, from which scattered ones are gathered five times as fast."""
    rows = np.empty((study.n_genes, study.n_samples))
    for block in gene_blocks(study.n_samples, study.n_genes):
        rows[block] = study.centred_genes(block).T
    return rows


def subset_grams(study: Study, masks: Array) -> Iterator[Array]:
    """Yield the Gram matrix of the centred genes in each row of `masks`.

    Genes that belong to the same sets are multiplied once for all of them, and a set that holds most of
    the genes and most of the variance is reached by subtracting the rest from the whole.
    """
    for start in range(0, len(masks), _SETS_AT_ONCE):
        yield from _grams_at_once(study, masks[start : start + _SETS_AT_ONCE])


def _grams_at_once(study: Study, sets: Array) -> list[Array]:
    squares = study.sum_squares()
    large = (sets.mean(axis=1) > 0.5) & (sets @ squares > 0.1 * squares.sum())
    bits = 1 << np.arange(len(sets))
    membership = bits @ (sets ^ large[:, None])
    grams = [np.zeros((study.n_samples, study.n_samples)) for _ in sets]
    for pattern in np.unique(membership[membership > 0]):
        genes = np.flatnonzero(membership == pattern)
        for block in gene_blocks(study.n_samples, genes.size):
            rows = _gene_rows(study)[genes[block]]
            part = rows.T @ rows
            for index in np.flatnonzero(pattern & bits):
                grams[index] += part
    for index in np.flatnonzero(large):
        np.subtract(study.gram(), grams[index], out=grams[index])
    return grams
