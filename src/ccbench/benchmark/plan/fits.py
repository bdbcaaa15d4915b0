"""The jobs of an experiment: its fits, their table, and any one dataset."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

from ccbench.benchmark.jobs.fit import scoring_code
from ccbench.benchmark.plan.backgrounds import PlannedBackground, plan_background
from ccbench.benchmark.plan.grid import Grid
from ccbench.benchmark.plan.job_list import Job, JobList
from ccbench.benchmark.plan.resources import Resources, block_size, fit_resources, fit_seconds, job_minutes
from ccbench.benchmark.specs.fits import (
    AlikeJobs,
    Block,
    Cell,
    DatasetSpec,
    ExperimentSpec,
    FitSpec,
    OwnFunction,
    PlannedFit,
    Scoring,
)
from ccbench.benchmark.store.fingerprint import (
    file_fingerprint,
    library_fingerprint,
    method_fingerprint,
    plugin_fingerprint,
)
from ccbench.benchmark.store.layout import DATASET_TABLES
from ccbench.benchmark.store.specs import spec_key
from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.methods.plugins.dependencies import dependencies
from ccbench.methods.plugins.reference import located

MOST_BLOCKS = 20_000
MOST_DATASET_VALUES = 500_000_000
# Small blocks share a job up to this estimate, which is a ceiling. Starting a job costs about a second.
_SECONDS_PER_JOB = 150


class _Part(NamedTuple):
    """A block, with what the plan knows of it."""

    block: Block
    number: int  # its cell's
    files: list[Path]
    weight: float  # its seconds at the size asked for: a cluster job plans again, and reads no background
    seconds: float
    mem_mb: int


def plan_experiment(jobs: JobList, grid: Grid) -> list[AlikeJobs]:
    """Add its jobs, and return what `estimate` needs to know of them."""
    requests, common = grid.requests(), _without_blocks(jobs, grid)
    parts, cells = list(_parts(jobs, grid, common)), {}
    for batch in _batches(parts):
        spec, numbers = (
            replace(common, blocks=[part.block for part in batch]),
            [part.number for part in batch],
        )
        cells[key := spec_key(spec)] = numbers
        resources = Resources(
            max(part.mem_mb for part in batch), job_minutes(sum(part.seconds for part in batch))
        )
        inputs = [jobs.layout.cache, *dict.fromkeys(file for part in batch for file in part.files)]
        which = f"cell {numbers[0]}" if numbers[0] == numbers[-1] else f"cells {numbers[0]} to {numbers[-1]}"
        first = min(each.start for each in spec.blocks) + 1
        last = max(each.replicates.stop for each in spec.blocks)
        message = f"Fitting {which} of {grid.name}, replicates {first} to {last}"
        jobs.add("fit", key, spec, inputs, [jobs.layout.fits(key)], resources, message, tracked=False)
    labels, ks = [request.call.name for request in requests], [request.k for request in requests]
    jobs.add(
        "experiment",
        grid.name,
        ExperimentSpec(
            grid.name, [panel for panel, _ in grid.cells], labels, ks, cells, [*jobs.config.metrics]
        ),
        [jobs.layout.fits(key) for key in cells],
        [jobs.layout.experiment_table(grid.name, table) for table in ("metrics", "summary")],
        message=f"Gathering {grid.name}",
    )
    return _alike(parts, common)


def plan_dataset(jobs: JobList, grids: list[Grid], name: str) -> Job:
    experiment, cell, replicate = ("", "", "", *name.rsplit("-", 2))[-3:]
    grid = next((grid for grid in grids if grid.name == experiment), None)
    if not (
        grid
        and (cell + replicate).isdecimal()
        and 0 < int(cell or 0) <= len(grid.cells)
        and int(replicate or 0)
    ):
        raise InputError(
            f"no dataset is named {name!r}. Use EXPERIMENT-CELL-REPLICATE, as in metrics.parquet"
        )
    chosen, background = _cell(jobs, grid, int(cell))
    outputs = [jobs.layout.dataset_table(name, table) for table in DATASET_TABLES]
    spec = DatasetSpec(name, chosen, int(replicate) - 1)
    return jobs.add("dataset", name, spec, background.files, outputs, message=f"Writing dataset {name}")


def _without_blocks(jobs: JobList, grid: Grid) -> FitSpec:
    config = jobs.config
    fits = [PlannedFit.of(call, method_fingerprint(call.method)) for call, _ in grid.requests()]
    scoring = Scoring(grid.thresholds, {name: _own(source) for name, source in config.metrics.items()})
    recipes = [
        config.recipes[name] for name in {cell.recipe for _, cell in grid.cells} & config.recipes.keys()
    ]
    sources = [
        *(entry.method for entry in grid.methods if entry.is_plugin),
        *config.metrics.values(),
        *recipes,
    ]
    files = sorted({file for source in sources for file in dependencies(source).files})
    contents = {str(file): file_fingerprint(file) for file in files}
    return FitSpec([], fits, scoring, scoring_code(), library_fingerprint(), contents)


def _own(source: str) -> OwnFunction:
    return OwnFunction(located(source), plugin_fingerprint(located(source)))


def _cell(jobs: JobList, grid: Grid, number: int) -> tuple[Cell, PlannedBackground]:
    scenario, recipes = grid.cells[number - 1][1], jobs.config.recipes
    background = plan_background(jobs, grid.backgrounds[number - 1], counts=scenario.recipe == "counts")
    recipe = _own(recipes[scenario.recipe]) if scenario.recipe in recipes else None
    return Cell(jobs.config.seed, grid.name, scenario.identity(), background.spec, recipe), background


def _parts(jobs: JobList, grid: Grid, spec: FitSpec) -> Iterator[_Part]:
    sizes = [block_size(cell.samples, cell.genes) for _, cell in grid.cells]
    if (
        sum(ceil(max(counts) / size) for counts, size in zip(grid.replicates, sizes, strict=True))
        > MOST_BLOCKS
    ):
        raise InputError(f"experiments.{grid.name}: more than {MOST_BLOCKS:,} jobs; split it up")
    calls = [fit.call for fit in spec.fits]
    for number, (_, scenario) in enumerate(grid.cells, start=1):
        cell, (_, files, shape) = _cell(jobs, grid, number)
        samples, genes = min(scenario.samples, shape[0]), min(scenario.genes, shape[1])
        grid.check_k(samples, genes, scenario.split)
        if samples * genes > MOST_DATASET_VALUES and jobs.thorough:
            raise InputError(
                f"experiments.{grid.name}: samples x genes must be at most {MOST_DATASET_VALUES:,}"
            )
        size, counts = sizes[number - 1], grid.replicates[number - 1]
        mem_mb = fit_resources(samples, genes, 1, calls).mem_mb
        for start in range(0, max(counts), size):
            block = Block(cell, start, [min(max(count, start), start + size) for count in counts])
            weight = _seconds(block, calls, scenario.samples, scenario.genes)
            yield _Part(block, number, files, weight, _seconds(block, calls, samples, genes), mem_mb)


def _seconds(block: Block, calls: list[Call], samples: int, genes: int) -> float:
    return sum(
        (stop - start) * fit_seconds(samples, genes, [calls[index] for index in block.fits_on(start)])
        for start, stop in pairwise(sorted({block.start, *block.stops}))
    )


def _batches(parts: list[_Part]) -> list[list[_Part]]:
    batches: list[list[_Part]] = []
    seconds = float("inf")
    for part in parts:
        if (seconds := seconds + part.weight) > _SECONDS_PER_JOB:
            batches.append([])
            seconds = part.weight
        batches[-1].append(part)
    return batches


def _alike(parts: list[_Part], spec: FitSpec) -> list[AlikeJobs]:
    by_size: dict[tuple[int, int], list[_Part]] = {}
    for part in parts:
        scenario = part.block.cell.scenario
        by_size.setdefault((scenario["samples"], scenario["genes"]), []).append(part)
    return [
        AlikeJobs(
            replace(spec, blocks=[alike[len(alike) // 2].block]),
            [sum(part.block.stops[i] - part.block.start for part in alike) for i in range(len(spec.fits))],
            len(_batches(alike)),
            max(part.mem_mb for part in alike),
        )
        for alike in by_size.values()
    ]
