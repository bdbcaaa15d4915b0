"""From a config to the workflow's jobs. It reads the code and the input files, and writes nothing."""

from importlib.metadata import version
from typing import Any

from ccbench.benchmark.config import Config
from ccbench.benchmark.plan.fits import plan_dataset, plan_experiment
from ccbench.benchmark.plan.grid import expand
from ccbench.benchmark.plan.job_list import Job, JobList
from ccbench.benchmark.plan.report import plan_report
from ccbench.benchmark.plan.sections import PLANNERS
from ccbench.benchmark.specs.fits import EstimateSpec, TablesSpec
from ccbench.errors import InputError

_TIMING_CORES = 4  # it may run on a login node
_FIGURE_SETTINGS: Any = {"formats": True, "colours": True, "experiments": {"__all__": {"figures", "title"}}}


class Plan(JobList):
    """The jobs that one config asks for."""

    def __init__(self, config: Config, thorough: bool = True) -> None:
        super().__init__(config, thorough)
        if thorough:
            config.load_plugins()
        self.grids = [expand(config, name) for name in config.running]
        timed = EstimateSpec([group for grid in self.grids for group in plan_experiment(self, grid)])
        backgrounds = self.outputs("background")
        self.add(
            "estimate",
            "estimate",
            timed,
            backgrounds,
            [],
            message="Timing a few datasets",
            tracked=False,
            threads=_TIMING_CORES,
        )

        computed = config.model_dump(mode="json", exclude=_FIGURE_SETTINGS, exclude_none=True)
        tables = TablesSpec(
            [grid.name for grid in self.grids], [*config.metrics], version("ccbench"), computed
        )
        outputs = [self.layout.metrics, self.layout.summary]
        self.add(
            "tables", "tables", tables, self.outputs("experiment"), outputs, message="Writing the tables"
        )

        for name, plan_section in PLANNERS.items():
            if config.runs(name):
                plan_section(self)
        plan_report(self, self.grids)

    def job(self, kind: str, name: str) -> Job:
        if name in self.of_kind(kind):
            return self.of_kind(kind)[name]
        if kind == "dataset":
            return plan_dataset(self, self.grids, name)
        raise InputError(
            f"this config has no {kind} named {name!r}. Did the config or the code change meanwhile?"
        )
