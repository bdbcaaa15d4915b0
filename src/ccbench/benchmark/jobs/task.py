"""Score every method on each draw of a real task, fitting only what the cache lacks."""

from dataclasses import asdict
from pathlib import Path
from time import monotonic

import pandas as pd

from ccbench.benchmark.real.draws import Draws
from ccbench.benchmark.real.scores import SCORES, score_draw
from ccbench.benchmark.specs.real import KNOWN_BATCH, Task, TaskSpec
from ccbench.benchmark.store.fingerprint import code_fingerprint, file_fingerprint
from ccbench.benchmark.store.fit_records import load_cache, save_cache
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_parquet
from ccbench.benchmark.store.unchanged import check_unchanged
from ccbench.errors import InputError
from ccbench.simulation.seeds import digest

_SECONDS_BETWEEN_SAVES = 10


def run(spec: TaskSpec, layout: Layout) -> None:
    cache = layout.cache / f"task-{_key(spec.task)}.npz"
    records = load_cache(cache)
    keys = {name: digest(fit.key, name == KNOWN_BATCH) for name, fit in spec.fits.items()}
    draws, saved = None, monotonic()
    for draw in range(spec.draws):
        if missing := [name for name, key in keys.items() if (key, draw) not in records]:
            draws = draws or _draws(spec.task)
            calls = [(spec.fits[name].call, name == KNOWN_BATCH) for name in missing]
            scored = score_draw(draws, draw, calls, abs(spec.task.seed))
            records |= {(keys[name], draw): record for name, record in zip(missing, scored, strict=True)}
        if draws and (monotonic() - saved > _SECONDS_BETWEEN_SAVES or draw == spec.draws - 1):
            check_unchanged(spec.fits.values(), spec.files)
            save_cache(cache, records)
            saved = monotonic()
    rows = [
        (spec.task.name, name, draw + 1, *values, *shape, error or None)
        for name, key in keys.items()
        for draw in range(spec.draws)
        for values, error, shape in [records[key, draw]]
    ]
    columns = ["task", "method", "draw", *SCORES, "samples", "genes", "error"]
    write_parquet(pd.DataFrame(rows, columns=columns), spec.output)


def _draws(task: Task) -> Draws:
    try:
        return Draws(task)
    except InputError as error:
        raise InputError(f"task {task.name}: {error}") from None


def _key(task: Task) -> str:
    """Of the task, with its files' contents for their paths, and of the code that prepares and scores."""
    data = task.data
    files = (data.matrix, data.samples, task.genes, data.design.get("controls"))
    contents = [file and file_fingerprint(Path(file)) for file in files]
    settings = asdict(task) | {"data": data.design | {"controls": None}, "genes": None}
    return digest(settings, contents, code_fingerprint(score_draw.__module__))
