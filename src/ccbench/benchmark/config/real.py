"""The config's `real`, the scoreboard of tasks with a known answer; and its `geuvadis`."""

# ruff: noqa: RUF012  # pydantic copies defaults

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ccbench.benchmark.config.data import DataEntry, Names
from ccbench.benchmark.config.values import File, Folder, Listed, Replicates, Section
from ccbench.benchmark.real.tasks import PUBLIC_TASKS
from ccbench.errors import InputError, unknown

_GEUVADIS = "https://ftp.ebi.ac.uk/biostudies/fire/E-GEUV-/001/E-GEUV-1/Files/"


class DrawGroup(Section):
    samples: Annotated[int, Field(ge=1)]
    where: dict[str, Names] = {}


class TaskEntry(DataEntry):
    genes: File | None = None  # a table with a column of the matrix's IDs
    truth: str = "truth"  # its column: 1 for a gene that should be found, 0 for one that should not
    control_column: str | None = None  # its column that marks negative controls with 1
    batch: Names = []  # the sheet's columns that only `known-batch` sees
    where: dict[str, Names] = {}  # the samples to use
    exclude: Names = []  # and the IDs of those not to
    draw: list[DrawGroup] = []  # without it, every sample is used, once
    mock: bool = False  # test the groups of `draw` against each other; no gene should be found

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.require("a task", "matrix", "samples", *(() if self.mock else ("test", "genes")))
        if self.mock and (len(self.draw) < 2 or self.test or self.formula):
            raise InputError("a mock task tests the two or more groups of its `draw`, and takes no `test`")
        if self.control_column:
            self.require("`control_column`", "genes")
            if self.controls:
                raise InputError("a task takes `controls` or `control_column`, not both")
        return self


def _spelt_out(entries: list[Any]) -> list[Any]:
    """A name stands for a public task, and `all` for each of them."""
    tasks = []
    for entry in entries:
        if not isinstance(entry, str):
            tasks.append(entry)
        elif (name := entry.lower()) in ("all", *PUBLIC_TASKS):
            tasks += [{"name": key, **task} for key, task in PUBLIC_TASKS.items() if name in ("all", key)]
        else:
            raise InputError(unknown("task", entry, ["all", *PUBLIC_TASKS]))
    return tasks


def _distinct(tasks: list[TaskEntry]) -> list[TaskEntry]:
    names = [task.name.lower() for task in tasks]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"two are named {repeated!r}")
    return tasks


Tasks = Annotated[
    list[TaskEntry], BeforeValidator(_spelt_out), Listed, Field(min_length=1), AfterValidator(_distinct)
]


class Real(Section):
    draws: Replicates = 20
    tasks: Tasks | None = None

    @property
    def chosen(self) -> list[TaskEntry]:
        return self.tasks or [TaskEntry(**task) for task in _spelt_out(["all"])]


class Geuvadis(Section):
    matrix_url: str = _GEUVADIS + "E-GEUV-1/analysis_results/GD660.GeneQuantRPKM.txt.gz"
    samples_url: str = _GEUVADIS + "E-GEUV-1.sdrf.txt"
    folder: Folder | None = None  # by default, among the other downloads
