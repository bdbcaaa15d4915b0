"""The scoreboard's jobs: one for each task, and one that gathers them."""

from pathlib import Path

from ccbench.benchmark.config.methods import MethodEntry
from ccbench.benchmark.config.real import TaskEntry
from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.real.data_plan import data_resources, own_files, plan_data
from ccbench.benchmark.specs.fits import PlannedFit
from ccbench.benchmark.specs.real import KNOWN_BATCH, Group, ScoreboardSpec, Task, TaskSpec
from ccbench.benchmark.store.fingerprint import method_fingerprint
from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.methods.plugins.dependencies import dependencies
from ccbench.scoring.entrants import COMPARATORS


def plan_real(jobs: JobList) -> None:
    methods = real_methods(jobs.config.methods, KNOWN_BATCH)
    tasks = [_plan_task(jobs, entry, methods) for entry in jobs.config.real.chosen]
    outputs = jobs.layout.scoreboard_draws, jobs.layout.scoreboard
    jobs.add(
        "scoreboard",
        "scoreboard",
        ScoreboardSpec(tasks, *outputs),
        tasks,
        outputs,
        message="Writing the scoreboard",
    )


def real_methods(entries: list[MethodEntry], *reserved: str) -> list[MethodEntry]:
    """Those that can run on real data: a comparator needs the simulated confounders."""
    entries = [entry for entry in entries if entry.method not in COMPARATORS]
    for entry in entries:
        if entry.id in reserved:
            raise InputError(f"methods: the label {entry.id!r} is reserved; choose another")
    return entries


def planned_fits(calls: list[Call]) -> dict[str, PlannedFit]:
    return {call.name: PlannedFit.of(call, method_fingerprint(call.method)) for call in calls}


def _plan_task(jobs: JobList, entry: TaskEntry, methods: list[MethodEntry]) -> Path:
    data, genes, inputs = plan_data(jobs, entry, entry.genes)
    groups = [Group(group.samples, group.where) for group in entry.draw]
    task = Task(
        entry.name, jobs.config.seed, data, genes, entry.truth, entry.control_column,
        entry.batch, entry.where, entry.exclude, groups, entry.mock,
    )  # fmt: skip
    calls = [method.call() for method in methods] + [Call("none", label=KNOWN_BATCH)] * bool(entry.batch)
    if not calls:
        raise InputError("methods: none of these can run on real data")
    plugins = [file for method in methods if method.is_plugin for file in dependencies(method.method).files]
    draws, output = (
        jobs.config.real.draws if groups else 1,
        jobs.layout.work / "real" / f"{entry.name}.parquet",
    )
    spec = TaskSpec(task, draws, planned_fits(calls), own_files(entry, entry.genes, *plugins), output)
    resources = data_resources(entry, calls, draws)
    jobs.add(
        "task", entry.name, spec, [jobs.layout.cache, *inputs], [output], resources, f"Scoring {entry.name}"
    )
    return output
