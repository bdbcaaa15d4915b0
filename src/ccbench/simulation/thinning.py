"""Planting effects and confounders in counts, by binomial thinning (Gerard 2020)."""

from dataclasses import replace

import numpy as np

from ccbench.errors import InputError
from ccbench.simulation.backgrounds import factor_model
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.signal import background_slopes, draw_signal
from ccbench.simulation.truth import Dataset, Truth
from ccbench.stats.counts import ENOUGH_GENES, enough_reads, log_cpm
from ccbench.stats.linalg import Array

_MOST_HALVINGS = 8  # of any count; a gene whose planted changes span more has them scaled down
_TYPICAL_CV = 0.3  # of a gene between replicates, as in human tissue


def thin(counts: Array, log2_change: Array, rng: np.random.Generator) -> Array:
    """Keep each read at random, so that a gene's means change as asked, up to a factor for the gene."""
    chance = np.exp2(log2_change - log2_change.max(axis=0))
    return rng.binomial(np.rint(counts).astype(np.int64), chance).astype(float)


def effect_span(x: Array) -> float:
    """The change in x to which `effect_sd` refers: between two groups, or else two standard deviations."""
    return float(np.ptp(x)) if np.unique(x).size == 2 else 2


def plant_counts(counts: Array, x: Array, scenario: Scenario, rng: np.random.Generator) -> Dataset:
    """Thin filtered counts by x's effects and the confounders, then normalise them as `associate` does.

    x should have unit variance. True effects are log2 changes of the mean count, per unit of x.
    """
    background = log_cpm(counts)
    background -= background.mean(axis=0)
    span = effect_span(x)
    shares = (
        (scenario.effect_sd / span) ** 2 * scenario.causal_fraction,
        (scenario.confounder_sd / 2) ** 2 * scenario.confounder_fraction,
    )
    causes, sizes, slope = draw_signal(background, x, scenario, shares, rng)
    sizes *= _MOST_HALVINGS / np.maximum(np.ptp(causes @ sizes, axis=0), _MOST_HALVINGS)
    thinned = thin(counts, causes @ sizes, rng)
    emptied = ~thinned.any(axis=0)  # such a gene could not be tested, so it is left as it was, and is null
    thinned[:, emptied], sizes[:, emptied] = counts[:, emptied], 0

    confounders, loadings = causes[:, 1:], sizes[1:]
    indirect = slope * loadings.sum(axis=0) + background_slopes(background, x, scenario)
    acting = confounders if scenario.confounder_sd > 0 else confounders[:, :0]
    truth = Truth(sizes[0], background, acting, np.abs(loadings).sum(axis=0) > 0, indirect)
    return replace(Dataset.of(log_cpm(thinned), x, confounders, truth, scenario, rng), counts=thinned)


def draw_counts(source: str | Array, scenario: Scenario, rng: np.random.Generator) -> Array:
    """Draw well-expressed genes from "synthetic", from "noise" (no hidden factors), or from raw counts."""
    if isinstance(source, str):
        return _synthetic_counts(source == "synthetic", scenario.samples, scenario.genes, rng)
    rows = np.asarray(source[np.sort(rng.permutation(len(source))[: scenario.samples])], dtype=float)
    if not ((rows >= 0) & (rows == np.rint(rows))).all():
        raise InputError("recipe: counts needs a background of raw counts: whole numbers, with none missing")
    groups = np.arange(len(rows))[:, None] < max(1, round(scenario.group_fraction * len(rows)))
    expressed = np.flatnonzero(enough_reads(rows, 1.0 * groups))  # by the groups' sizes alone
    if expressed.size < min(ENOUGH_GENES, scenario.genes):
        raise InputError(f"only {expressed.size} genes of the background have enough reads to be tested")
    return rows.take(np.sort(rng.permutation(expressed)[: scenario.genes]), axis=1)


def _synthetic_counts(factors: bool, n_samples: int, n_genes: int, rng: np.random.Generator) -> Array:
    """Poisson reads of log-normal expression, in libraries of uneven depth."""
    logs = factor_model(n_samples, n_genes, rng) if factors else rng.standard_normal((n_samples, n_genes))
    logs *= _TYPICAL_CV * rng.lognormal(0, 0.4, n_genes)
    logs += np.log(16) + rng.gamma(3, 1, n_genes) + rng.normal(0, 0.3, (n_samples, 1))
    return rng.poisson(np.exp(np.minimum(logs, 20))).astype(float)
