"""Rules for choosing K, the number of factors. All look at the residuals on the whole design."""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from ccbench.errors import FitError, InputError, unknown
from ccbench.methods.registry import largest_k
from ccbench.methods.weighted import gene_lengths, unit_genes
from ccbench.stats.linalg import Array, gene_blocks, residualise, residualise_gram
from ccbench.study import Study, shared

_TRACY_WIDOM_999 = 3.27  # the 99.9% point of the law of pure noise's largest eigenvalue
_SHUFFLES = 20
_SHUFFLE_LEVEL = 0.1


def _spectrum(gram: Array) -> Array:
    return scipy.linalg.eigvalsh(gram, check_finite=False)[::-1]


def _random_matrix(study: Study, _seed: int) -> int:
    """Count the eigenvalues that noise could not reach, once every gene's residuals have equal variance."""
    rows = unit_genes(study, True)
    rank = study.residual_df
    edge = np.sqrt(rank) + np.sqrt(study.n_genes)
    bound = edge**2 + _TRACY_WIDOM_999 * edge * (rank**-0.5 + study.n_genes**-0.5) ** (1 / 3)
    return int(np.count_nonzero(_spectrum(rows.T @ rows) * rank > bound))


def _random_matrix_as_published(study: Study, _seed: int) -> int:
    """ISVA's rule. It ignores the lost rank and unequal gene variances, so it finds factors in noise."""
    sums = residualise(study.combine(np.ones((1, study.n_genes))), study.basis)
    scatter = residualise_gram(study.gram(), study.basis) - sums @ sums.T / study.n_genes
    return count_above_published_bound(scatter, study.n_genes)


def count_above_published_bound(scatter: Array, n_genes: int) -> int:
    """Apply ISVA's bound to the samples' scatter matrix, taken across `n_genes` genes."""
    n_samples = len(scatter)
    lengths = np.sqrt(np.maximum(scatter.diagonal(), 1e-12 * scatter.trace()))
    eigenvalues = _spectrum(scatter / np.outer(lengths, lengths)) * (n_genes - 1) / n_genes
    variance = n_samples * (n_genes - 1) / (n_samples * n_genes - 1)
    return int(np.count_nonzero(eigenvalues > variance * (1 + np.sqrt(n_samples / n_genes)) ** 2))


def _permutation(study: Study, seed: int) -> int:
    """Buja and Eyuboglu's rule: keep components whose share of variance beats that of shuffled genes."""
    n_samples, n_genes = study.n_samples, study.n_genes
    count = min(n_samples, n_genes) - study.basis.shape[1]
    if count < 2:
        return 0

    def shares(gram: Array) -> Array:
        values = _spectrum(residualise_gram(gram, study.basis.astype(gram.dtype)))[:count]
        return values / values.sum()

    rng = np.random.default_rng(seed)
    lengths = gene_lengths(study, True)
    lengths = (lengths / lengths.max()).astype(np.float32)
    # Drawing a permutation per gene costs more than a round, so each round deals the same ones out afresh.
    blocks = gene_blocks(n_samples, n_genes)
    places = [np.arange(lengths[block].size * n_samples).reshape(-1, n_samples) for block in blocks]
    for block_places in places:
        rng.permuted(block_places, axis=1, out=block_places)
    observed = shares(study.gram())
    beaten = np.zeros(count)
    for _ in range(_SHUFFLES):
        order = rng.permutation(n_genes)
        gram = np.zeros((n_samples, n_samples), np.float32)
        for block, block_places in zip(blocks, places, strict=True):
            rows = unit_genes(study, True)[order[block]].take(block_places)
            rows *= lengths[order[block], None]
            gram += rows.T @ rows
        beaten += shares(gram) >= observed
    return int(np.count_nonzero(np.maximum.accumulate(beaten / _SHUFFLES) <= _SHUFFLE_LEVEL))


def _eigenvalue_difference(study: Study, _seed: int) -> int:
    """Onatski's rule: the last of at most 20 gaps that is twice what the slope of the noise predicts."""
    most = min(20, min(study.residual_df, study.n_genes) - 5)
    if most < 1:
        raise FitError("the eigenvalue-difference rule needs 6 genes and 6 residual degrees of freedom")
    values = _spectrum(residualise_gram(study.gram(), study.basis))
    gaps = -np.diff(values[: most + 1])
    k = most
    for _ in range(10):
        noise = np.arange(k, k + 5)
        slope = np.polyfit(noise ** (2 / 3), values[noise], 1)[0]
        previous, k = k, int(np.max(np.flatnonzero(gaps > 2 * abs(slope)) + 1, initial=0))
        if k == previous:
            break
    return k


def _leek(study: Study, _seed: int) -> int:
    """Leek's asymptotic rule. As published, it depends on the scale of the data and the order of genes."""
    step = study.n_genes // 10
    if step == 0:
        raise FitError("Leek's rule needs at least 10 genes")
    cuts = np.linspace(0, 2, 100)
    counts = np.empty((cuts.size, 10), int)
    gram = np.zeros((study.n_samples, study.n_samples))
    for tenth, size in enumerate(range(step, 11 * step, step)):
        genes = study.expression[:, size - step : size]
        gram += genes @ genes.T
        values = _spectrum(residualise_gram(gram, study.basis))[: study.residual_df] - _spectrum(gram)[-1]
        counts[:, tenth] = (values / size > cuts[:, None] * study.n_samples * size ** (-1 / 3)).sum(axis=1)
    spread = counts.var(axis=1, ddof=1)
    # At a cut of 0 the original counts the design's zero eigenvalues by the sign of their rounding error,
    # and takes that spread as its yardstick. We add its expectation, which makes the rule repeatable.
    spread[0] += study.basis.shape[1] / 4

    def first(found: Array, after: int, otherwise: int) -> int:
        return int(next((index for index in np.flatnonzero(found) if index > after), otherwise))

    start = first(spread < spread[0] / 2, first(spread > 2 * spread[0], -1, 0), 0)
    end = first(spread > spread[0], start, cuts.size - 1)
    return int(np.bincount(counts[start : end + 1, -1]).argmax())


RULES: dict[str, Callable[[Study, int], int]] = {
    "auto": _random_matrix,
    "permutation": _permutation,
    "rmt": _random_matrix,
    "rmt-published": _random_matrix_as_published,
    "eigenvalue-difference": _eigenvalue_difference,
    "leek": _leek,
}


@shared
def choose_k(study: Study, rule: str, seed: int = 0) -> int:
    """Apply one of `RULES`, up to the largest K that the study allows. Only `permutation` uses the seed."""
    if rule not in RULES:
        raise InputError(f"K must be a whole number or a rule: {unknown('rule', rule, RULES)}")
    study.check_genes()
    return min(RULES[rule](study, seed), largest_k(study.n_samples, study.n_genes, study.basis.shape[1]))
