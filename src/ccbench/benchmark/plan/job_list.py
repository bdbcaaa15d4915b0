"""Planned jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ccbench.benchmark.config import Config
from ccbench.benchmark.plan.resources import Resources
from ccbench.benchmark.store.fingerprint import code_fingerprint
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.specs import to_json
from ccbench.simulation.seeds import digest


@dataclass(frozen=True)
class Job:
    kind: str  # its module in `jobs`
    name: str
    spec: Any
    inputs: list[str]
    outputs: list[str]
    resources: Resources
    local: bool
    message: str
    key: str  # of all that a tracked job depends on; "" for an untracked one
    threads: int = 1  # at most; Snakemake lowers it to the cores that it has

    @property
    def argument(self) -> str:
        return to_json(self.spec)


class JobList:
    """One config's jobs, by kind and name."""

    def __init__(self, config: Config, thorough: bool) -> None:
        self.config = config
        self.thorough = thorough  # false inside a cluster job, which plans again: skip slow checks then
        self.layout = Layout(Path(config.outdir))
        self.notes: list[str] = []  # for the user, before any job
        self._jobs: dict[str, dict[str, Job]] = {}
        self._keys: dict[str, str] = {}  # of the job behind each output

    def add(
        self,
        kind: str,
        name: str,
        spec: Any,
        inputs: Sequence[Path | str],
        outputs: Sequence[Path | str],
        resources: Resources | None = None,
        message: str = "",
        tracked: bool = True,
        threads: int = 1,
    ) -> Job:
        """Plan `jobs/<kind>.py`'s `run(spec, layout)`. It gets a rule, and a log in `work/logs/<kind>`.

        A tracked job is a target of the run, and is redone when its spec, its code or an input changes.
        An untracked one runs only when another needs an output of it that is missing.
        One with no `resources` runs on the submitting host.
        """
        needs, makes = [*map(str, inputs)], [*map(str, outputs)]
        key = digest(to_json(spec), job_code(kind), [*map(self._keys.get, needs)]) if tracked else ""
        self._keys |= dict.fromkeys(makes, key or name)
        message = message or f"Running {kind} {name}"
        job = Job(
            kind, name, spec, needs, makes, resources or Resources(), not resources, message, key, threads
        )
        self._jobs.setdefault(kind, {})[name] = job
        return job

    def of_kind(self, kind: str) -> dict[str, Job]:
        return self._jobs.get(kind, {})

    def outputs(self, kind: str) -> list[str]:
        return [output for job in self.of_kind(kind).values() for output in job.outputs]

    def all(self) -> list[Job]:
        return [job for jobs in self._jobs.values() for job in jobs.values()]

    @property
    def targets(self) -> list[str]:
        """The outputs of the tracked jobs planned so far."""
        return [output for job in self.all() if job.key for output in job.outputs]


def job_code(kind: str) -> str:
    return code_fingerprint(f"ccbench.benchmark.jobs.{kind}")
