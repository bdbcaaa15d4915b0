"""Drawing what is planted in a background: x's effects, and confounders with their loadings."""

from typing import NamedTuple

import numpy as np

from ccbench.simulation.backgrounds import leading_components
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.tested import TIED_COMPONENTS
from ccbench.stats.linalg import Array


class Signal(NamedTuple):
    """It adds `causes @ sizes` to the background. The first cause is x, or the programme that x steers."""

    causes: Array  # samples x (1 + confounders)
    sizes: Array  # (1 + confounders) x genes
    slope: float  # of each confounder on x


def draw_signal(
    background: Array, x: Array, scenario: Scenario, shares: tuple[float, float], rng: np.random.Generator
) -> Signal:
    """`shares` are the variances that x and the confounders add, as means over all the genes."""
    n_samples, n_genes = background.shape
    effect = _effects(background, scenario, shares[0], rng)
    # x steers the programme, so its effect on the programme's genes is still `effect`.
    programme = x + np.sqrt(1 / scenario.programme_rho2 - 1) * rng.standard_normal(n_samples)

    count = scenario.confounders
    each_rho2 = scenario.rho2 / (count - (count - 1) * scenario.rho2)  # together they explain rho2 of x
    own = np.sqrt(1 - each_rho2) * rng.standard_normal((n_samples, count))
    loadings = np.stack([_loadings(n_genes, scenario, shares[1], rng) for _ in range(count)])
    if scenario.alignment and effect.any() and loadings.any():
        effect, loadings[0] = _aligned(effect, loadings[0], scenario.alignment, rng)
    causes = np.column_stack([programme, np.sqrt(each_rho2) * x[:, None] + own])
    return Signal(causes, np.vstack([effect, loadings]), np.sqrt(each_rho2))


def background_slopes(background: Array, x: Array, scenario: Scenario) -> Array | float:
    """The slope on x that each gene of a background has because x was tied to its components."""
    if not scenario.pc_rho2:
        return 0.0
    components = leading_components(background, TIED_COMPONENTS)[1]
    return (components @ (x @ components)) @ background / (x.var() * x.size)


def _effects(background: Array, scenario: Scenario, share: float, rng: np.random.Generator) -> Array:
    n_genes = background.shape[1]
    causal = rng.permutation(n_genes)[: round(scenario.causal_fraction * n_genes)]
    effect = np.zeros(n_genes)
    if causal.size == 0:
        return effect
    sizes = rng.standard_normal(causal.size)
    if scenario.effects == "positive":
        sizes = np.abs(sizes)
    elif scenario.effects == "pc1":
        sizes = leading_components(background, 1)[1][:, 0] @ background[:, causal]
        sizes /= np.sqrt(np.mean(sizes**2))
    effect[causal] = sizes * np.sqrt(share * n_genes / causal.size)
    return effect


def _loadings(n_genes: int, scenario: Scenario, share: float, rng: np.random.Generator) -> Array:
    affected = rng.permutation(n_genes)[: max(1, round(scenario.confounder_fraction * n_genes))]
    heavy = scenario.loadings == "heavy"
    sizes = rng.standard_t(3, affected.size) / np.sqrt(3) if heavy else rng.standard_normal(affected.size)
    loadings = np.zeros(n_genes)
    loadings[affected] = sizes * np.sqrt(share / scenario.confounders * n_genes / affected.size)
    return loadings


def _aligned(
    effect: Array, loadings: Array, alignment: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Move the loadings onto the causal genes first, and mix them into the effects of the genes with both."""
    order = np.lexsort((rng.random(effect.size), effect == 0))
    moved = np.zeros(effect.size)
    moved[order[: np.count_nonzero(loadings)]] = loadings[loadings != 0]
    both = (effect != 0) & (moved != 0)
    along = moved * (np.linalg.norm(effect[both]) / np.linalg.norm(moved[both]))
    return np.where(both, alignment * along + np.sqrt(1 - alignment**2) * effect, effect), moved
