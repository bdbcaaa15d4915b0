"""Project a config's cost from a few of its datasets, timed on this machine."""

import os
from collections.abc import Iterator
from dataclasses import replace
from time import process_time

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from ccbench.benchmark.jobs.trials import background_source, own_functions, start_trial
from ccbench.benchmark.specs.fits import EstimateSpec, FitSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.methods.plugins.reference import resolve
from ccbench.methods.registry import METHODS
from ccbench.scoring.entrants import ENTRANTS
from ccbench.simulation.seeds import digest

_ROW = "{:<20}{:>16}{:>10}{:>7}{:>11}{:>12}{:>12}"


def run(spec: EstimateSpec, layout: Layout) -> None:
    start_up, total = process_time(), 0.0
    cores = int(os.environ.get("OMP_NUM_THREADS", 1))  # Snakemake sets it to the rule's threads
    timings = Parallel(cores)(delayed(_time)(each, layout) for each in _distinct(spec))
    seconds = {key: value for timing in timings for key, value in timing.items()}
    print(_ROW.format("experiment", "size", "datasets", "jobs", "s/dataset", "core-hours", "MB per job"))
    for group in spec.groups:
        cell, datasets = group.timed.blocks[0].cell, max(group.datasets)
        counts = zip(_keys(group.timed), [datasets, *group.datasets], strict=True)
        work = sum(seconds[key] * count for key, count in counts)
        total += (hours := (work + start_up * group.jobs) / 3600)
        figures = (datasets, group.jobs, f"{work / datasets:.2f}", f"{hours:.3f}", group.mem_mb)
        print(_ROW.format(cell.experiment, "{samples} x {genes}".format_map(cell.scenario), *figures))
    print(f"About {total:.3g} core-hours of simulating and fitting from scratch, on cores like this one.")


def _keys(spec: FitSpec) -> list[str]:
    """Names for drawing this kind of dataset, and then for each fit to it."""
    cell = spec.blocks[0].cell
    kind = [cell.background.name, *map(cell.scenario.get, ("samples", "genes", "recipe", "split"))]
    return [digest(kind), *(digest(kind, fit.key) for fit in spec.fits)]


def _distinct(spec: EstimateSpec) -> Iterator[FitSpec]:
    """A fit is timed once for each kind of dataset, in the first experiment that has it."""
    seen: set[str] = set()
    for group in spec.groups:
        keys = _keys(group.timed)[1:]
        if fits := [fit for key, fit in zip(keys, group.timed.fits, strict=True) if key not in seen]:
            seen.update(keys)
            yield replace(group.timed, fits=fits)


def _time(spec: FitSpec, layout: Layout) -> dict[str, float]:
    """CPU seconds by `_keys`. As in a real job, the first fit that needs a product pays for it."""
    cell = spec.blocks[0].cell
    source, own = background_source(cell.background, layout), own_functions(cell, spec.scoring)
    for fit in spec.fits:
        if fit.call.method in METHODS:
            METHODS[fit.call.method].function()  # a job imports it once, not for each dataset
    with threadpool_limits(1):
        start = process_time()
        trial = start_trial(cell, source, 0, spec.scoring.thresholds, *own)
        seconds = [process_time() - start]
        for fit in spec.fits:
            start = process_time()
            alone = trial.score(fit.call)[0]["seconds"]
            seconds.append(process_time() - start)
            if _in_r(fit.call.method) and alone > 0:  # it ran in another process
                seconds[-1] += alone
    return dict(zip(_keys(spec), seconds, strict=True))


def _in_r(method: str) -> bool:
    return method not in ENTRANTS and resolve(method).in_r
