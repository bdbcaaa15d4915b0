"""Independent surrogate variable analysis."""

from typing import NamedTuple

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.components import components_of, direct_factors
from ccbench.methods.options import Iterations, Tolerance
from ccbench.methods.subsets import subset_grams
from ccbench.stats.ica import unmix
from ccbench.stats.linalg import Array, residualise
from ccbench.stats.qvalue import qvalues
from ccbench.stats.regression import t_pvalues
from ccbench.study import Factors, Progress, Study

_FEWEST_GENES = 500
_Q_CUT = 0.05


class _Components(NamedTuple):
    mixing: Array  # samples x components, of unit length
    lengths: Array
    iterations: int


def isva(study: Study, k: int, *, iterations: Iterations = 199, tolerance: Tolerance = 1e-5) -> Factors:
    """Find independent components of the residuals on x, then rebuild each from the genes that follow it.

    The first ICA has a fixed start, and the K others start from its answer. Iterations are summed over all.
    """
    if k == 0:
        return direct_factors(np.empty((study.n_samples, 0)), k)
    if study.n_samples < 4:
        raise FitError("ISVA needs at least 4 samples")

    def ica(gram: Array, genes: Array, sums: Array, first: _Components | None = None) -> _Components:
        basis = None if first else study.basis
        # Genes are the observations, so it is each sample that is centred.
        values, vectors = components_of(gram - np.outer(sums, sums) / genes.sum(), k, basis)
        if values.size == 0:
            raise FitError("the genes are copies of one another, so ISVA has no components to find")
        white = study.project(vectors * np.sqrt(genes.sum() / values)).compress(genes, axis=1)
        if first and first.mixing.shape[1] == values.size:
            start = (first.mixing * first.lengths).T @ vectors / np.sqrt(values)
        else:  # not the principal axes, which lie at a saddle point between equally strong factors
            start = np.random.default_rng(0).standard_normal((values.size, values.size))
        unmixing, used = unmix(white - white.mean(axis=1, keepdims=True), start, iterations, tolerance)
        mixing = (vectors * np.sqrt(values)) @ unmixing.T
        lengths = np.linalg.norm(mixing, axis=0)
        return _Components(mixing / lengths, lengths, used)

    everything = np.ones(study.n_genes, bool)
    runs = [ica(study.gram(), everything, study.combine(everything.astype(float)))]
    guides = residualise(runs[0].mixing, study.basis)
    followers = np.array([_followers(study, row) for row in study.project(guides)])
    sums = study.combine(followers.astype(float)).T
    factors = np.empty_like(guides)
    for column, gram in enumerate(subset_grams(study, followers)):
        runs.append(ica(gram, followers[column], sums[column], runs[0]))
        factors[:, column] = runs[-1].mixing[:, np.abs(guides[:, column] @ runs[-1].mixing).argmax()]
    counts = [run.iterations for run in runs]
    return Factors(factors, Progress(sum(counts), max(counts) < iterations, dropped=k - factors.shape[1]))


def _followers(study: Study, coordinates: Array) -> Array:
    """The genes that correlate with a component at q < 0.05, or the best 500 if those are fewer."""
    strength = np.minimum(np.abs(coordinates) / np.sqrt(study.sum_squares()), 1 - 1e-15)
    p = t_pvalues(np.arctanh(strength) * np.sqrt(study.n_samples - 3), np.inf)
    count = min(max(_FEWEST_GENES, int(np.count_nonzero(qvalues(p) < _Q_CUT))), study.n_genes)
    return strength >= np.partition(strength, -count)[-count]
