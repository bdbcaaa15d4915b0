"""Two-step surrogate variable analysis."""

import numpy as np

from ccbench.methods.components import components_of, direct_factors, principal_components
from ccbench.methods.subsets import subset_grams
from ccbench.stats.lfdr import local_fdr
from ccbench.stats.linalg import Array
from ccbench.study import Factors, Study

_LFDR_CUT = 0.1


def supervised(study: Study, k: int) -> Factors:
    """Rebuild each component of the residuals on x from the genes that follow it."""
    return direct_factors(_rebuild(study, principal_components(study, k, True)[1]), k)


def unsupervised(study: Study, k: int) -> Factors:
    """The same with x left out of the design."""
    return direct_factors(_rebuild(study, principal_components(study, k, False)[1]), k)


def _rebuild(study: Study, components: Array) -> Array:
    """A component that fewer genes than samples follow is dropped."""
    df = study.n_samples - 2
    followers = np.empty((components.shape[1], study.n_genes), bool)
    for row, explained in zip(followers, study.project(components) ** 2 / study.sum_squares(), strict=True):
        row[:] = local_fdr(df * explained / np.maximum(1 - explained, 1e-15), 1, df) < _LFDR_CUT
    kept = np.flatnonzero(followers.sum(axis=1) >= study.n_samples)
    factors = np.empty((study.n_samples, kept.size))
    for column, gram in enumerate(subset_grams(study, followers[kept])):
        factors[:, column] = _nearest_eigenvector(gram, components[:, kept[column]], int(kept[column]) + 5)
    return factors


def _nearest_eigenvector(gram: Array, target: Array, first_try: int) -> Array:
    """The leading few settle it when what they leave of the unit `target` is less than their best match."""
    for count in (first_try, len(gram) - 1):
        vectors = components_of(gram, count)[1]
        shares = (target @ vectors) ** 2
        if shares.max() > 1 - shares.sum():
            break
    return vectors[:, shares.argmax()]
