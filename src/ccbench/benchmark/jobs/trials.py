"""Regenerate any dataset of the benchmark from what it is, and score planned fits on it."""

from typing import Any

import numpy as np

from ccbench.benchmark.specs.backgrounds import Background
from ccbench.benchmark.specs.fits import Cell, PlannedFit, Scoring
from ccbench.benchmark.store.fit_records import Record
from ccbench.benchmark.store.layout import Layout
from ccbench.methods.plugins.loading import load
from ccbench.scoring.trial import Trial
from ccbench.simulation.datasets import Dataset, simulate
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.seeds import generator, seed_from
from ccbench.stats.linalg import Array


def background_source(background: Background, layout: Layout) -> str | Array:
    """What `draw_background` takes: a name, or a real matrix that a `background` job has prepared."""
    if background.key is None:
        return background.name
    return np.load(layout.background(background.key), mmap_mode="r")


def own_functions(cell: Cell, scoring: Scoring | None = None) -> tuple[dict[str, Any], dict[str, Any]]:
    """A user's recipes and metrics, loaded."""
    recipes = {cell.scenario["recipe"]: load(cell.recipe.source)} if cell.recipe else {}
    return recipes, {name: load(own.source) for name, own in (scoring.metrics if scoring else {}).items()}


def identity(cell: Cell) -> dict[str, Any]:
    """All that a seed depends on. Not the background, so that cells that differ only in it are paired."""
    return {"seed": cell.seed, "experiment": cell.experiment, "scenario": cell.scenario}


def dataset(cell: Cell, source: str | Array, replicate: int, recipes: dict[str, Any]) -> Dataset:
    return simulate(Scenario(**cell.scenario), source, generator(identity(cell), replicate), recipes)


def start_trial(
    cell: Cell,
    source: str | Array,
    replicate: int,
    thresholds: list[str],
    recipes: dict[str, Any],
    metrics: dict[str, Any],
) -> Trial:
    data, seed = dataset(cell, source, replicate, recipes), seed_from(identity(cell), replicate, "fits")
    return Trial(data, seed, Scenario(**cell.scenario).split, thresholds, metrics)


def score_fits(
    cell: Cell,
    source: str | Array,
    replicate: int,
    fits: list[PlannedFit],
    thresholds: list[str],
    recipes: dict[str, Any],
    metrics: dict[str, Any],
) -> list[Record]:
    """The cache is keyed by the code that this can run, so loading is left to the caller."""
    trial, records = start_trial(cell, source, replicate, thresholds, recipes, metrics), []
    for fit in fits:
        rows = trial.score(fit.call)
        scores = np.array([[row[metric] for metric in trial.columns] for row in rows])
        records.append(Record(scores, rows[0]["error"] or "", trial.shape))
    return records
