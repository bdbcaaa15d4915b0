"""Simulated datasets: a background, a tested variable, and planted effects and confounders."""

from collections.abc import Mapping

import numpy as np

from ccbench.errors import InputError, unknown
from ccbench.simulation.backgrounds import draw_background, standardise
from ccbench.simulation.own_recipes import Recipe, follow_recipe
from ccbench.simulation.scenario import RECIPE_FIELDS, Scenario
from ccbench.simulation.signal import background_slopes, draw_signal
from ccbench.simulation.tested import draw_x
from ccbench.simulation.thinning import draw_counts, plant_counts
from ccbench.simulation.truth import Dataset, Truth
from ccbench.stats.counts import log_cpm
from ccbench.stats.linalg import Array

__all__ = ["Dataset", "Truth", "plant", "simulate"]


def simulate(
    scenario: Scenario,
    source: str | Array,
    rng: np.random.Generator,
    recipes: Mapping[str, Recipe] | None = None,
) -> Dataset:
    """Draw one dataset on a background from `source` (see `draw_background`). `recipes` are a user's own."""
    recipes = recipes or {}
    if scenario.recipe not in (known := [*RECIPE_FIELDS, *recipes]):
        raise InputError(unknown("recipe", scenario.recipe, known))
    if scenario.recipe == "counts":
        counts = draw_counts(source, scenario, rng)
        return plant_counts(counts, draw_x(scenario, log_cpm(counts), rng), scenario, rng)
    background = draw_background(source, scenario.samples, scenario.genes, rng)
    if scenario.recipe not in RECIPE_FIELDS:
        return follow_recipe(recipes[scenario.recipe], scenario, background, rng)
    if scenario.recipe == "isva":
        return _two_binary_confounders(background, scenario, rng)
    x = draw_x(scenario, background, rng)
    if scenario.recipe == "local":
        return _one_gene(background, x, scenario, rng)
    return plant(_uneven_noise(background, x, scenario, rng), x, scenario, rng)


def plant(background: Array, x: Array, scenario: Scenario, rng: np.random.Generator) -> Dataset:
    """Add x's effects and the confounders to a background, then standardise (Dahl's Figures 3 to 5).

    The background's genes and x should have unit variance. The background is left as it is.
    """
    causes, sizes, slope = draw_signal(background, x, scenario, (scenario.sigma_x2, scenario.sigma_u2), rng)
    # A floor on the background keeps every gene's variance positive when the planted shares add up to 1.
    kept = np.sqrt(max(scenario.background_share, 1e-6))
    expression = causes @ sizes
    expression += kept * background
    sd = standardise(expression)
    confounders, loadings = causes[:, 1:], sizes[1:]
    indirect = slope * loadings.sum(axis=0) + kept * background_slopes(background, x, scenario)
    acting = confounders if scenario.sigma_u2 > 0 else confounders[:, :0]
    truth = Truth(sizes[0] / sd, background, acting, np.abs(loadings).sum(axis=0) > 0, indirect / sd)
    return Dataset.of(expression, x, confounders, truth, scenario, rng)


def _uneven_noise(background: Array, x: Array, scenario: Scenario, rng: np.random.Generator) -> Array:
    if not (scenario.sample_noise or scenario.group_noise or scenario.outlier):
        return background
    n_samples, n_genes = background.shape
    uneven = background * np.exp(scenario.sample_noise * rng.standard_normal((n_samples, 1)))
    uneven[x > 0] *= 1 + scenario.group_noise * rng.random(n_genes)
    uneven[rng.integers(n_samples)] += scenario.outlier * rng.standard_normal(n_genes)
    # Not centred: a mean taken over unevenly scaled samples is no part of the noise.
    return uneven / uneven.std(axis=0, ddof=1)


def _one_gene(background: Array, x: Array, scenario: Scenario, rng: np.random.Generator) -> Dataset:
    """Dahl's Figure 2: x acts on one gene, and nothing is rescaled."""
    n_samples, n_genes = background.shape
    gene = rng.integers(n_genes)
    effect = np.zeros(n_genes)
    effect[gene] = np.sqrt(scenario.gene_share / (1 - scenario.gene_share))
    expression = background.copy()
    expression[:, gene] += effect[gene] * x
    indirect = background_slopes(background, x, scenario)
    truth = Truth(effect, background, np.empty((n_samples, 0)), np.zeros(n_genes, dtype=bool), indirect)
    return Dataset.of(expression, x, rng.standard_normal((n_samples, 1)), truth, scenario, rng)


def _two_binary_confounders(background: Array, scenario: Scenario, rng: np.random.Generator) -> Dataset:
    """ISVA's Figure 2: each variable moves a tenth of the genes; x also moves a quarter of a confounder's."""
    n_samples, n_genes = background.shape
    x, *marks = (1.0 * (rng.permutation(n_samples) < n_samples // 2) for _ in range(3))
    confounders = np.column_stack(marks)
    size = n_genes // 10
    causal, null = np.split(rng.permutation(n_genes), [size])
    effect = np.zeros(n_genes)
    effect[causal] = rng.choice([-1.0, 1.0], size)
    loadings = np.zeros((2, n_genes))
    for row in loadings:
        row[rng.permutation(causal)[: size // 4]] = scenario.ratio
        row[rng.permutation(null)[: size - size // 4]] = scenario.ratio
    expression = background + np.outer(x, effect) + confounders @ loadings
    truth = Truth(effect, background, confounders, np.abs(loadings).sum(axis=0) > 0)
    return Dataset.of(expression, x, confounders, truth, scenario, rng)
