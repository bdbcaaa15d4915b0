"""A task's draws of samples, each prepared as `associate` would."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.benchmark.real.marks import read_marks
from ccbench.benchmark.specs.real import Conditions, Data, Task
from ccbench.data.inputs import join_inputs
from ccbench.data.labels import find_name, matching
from ccbench.data.options import DesignOptions
from ccbench.data.preparation import Prepared, prepare
from ccbench.data.variables import find_columns, without_codes
from ccbench.errors import InputError, unknown
from ccbench.io.cells import cell_text
from ccbench.simulation.seeds import generator
from ccbench.stats.linalg import Array

_MOCK = "mock label"
# They say where things are in the files, and are spent once those are read.
_LAYOUT_OPTIONS = (
    "id_column",
    "sample_column",
    "header_row",
    "sheet_header_row",
    "ignore",
    "layer",
    "sheet_missing",
)


def design_options(data: Data) -> dict[str, Any]:
    """As `prepare` takes them."""
    return {name: Path(value) if name == "controls" else value for name, value in data.design.items()}


class Draws:
    """Raises `InputError` at once for a task that no draw could satisfy."""

    def __init__(self, task: Task) -> None:
        self._task, options = task, design_options(task.data)
        asked = DesignOptions(**options)
        joined, _ = join_inputs(task.data.matrix, task.data.samples, None, asked)
        self._matrix = pd.DataFrame(joined.matrix.T, joined.genes, joined.sheet.index)
        sheet = without_codes(joined.sheet, asked.sheet_missing)
        sheet = sheet.drop([find_name(name, sheet.index, "sample") for name in task.exclude])
        self._sheet = sheet.loc[_meeting(task.where, sheet)]
        self._pools = [_meeting(group.where, self._sheet) for group in task.draw]
        self._batch = find_columns(task.batch, sheet)

        self._options = {name: value for name, value in options.items() if name not in _LAYOUT_OPTIONS}
        self._options |= {"kind": joined.kind, "samples_in": "columns"}
        if task.mock:
            self._options["test"] = _MOCK
        if task.genes and task.control_column:
            self._options["controls"] = (
                read_marks(task.genes, task.control_column, joined.genes) == 1
            ).to_numpy()
        self.truth = self._read_truth(joined.genes)
        self._shown = self._design_columns()
        self.samples(0)

    def samples(self, draw: int) -> pd.DataFrame:
        """The draw's rows of the sheet. They follow from the seed, the task's name and the draw alone."""
        if not self._pools:
            return self._sheet
        rng = generator(self._task.seed, "task", self._task.name, draw)
        labels: dict[str, str] = {}
        for number, (group, pool) in enumerate(zip(self._task.draw, self._pools, strict=True), start=1):
            if len(left := pool.difference(list(labels))) < group.samples:
                raise InputError(
                    f"group {number} of `draw` needs {group.samples} samples, and {len(left)} suit it"
                )
            labels |= dict.fromkeys(rng.choice(left, group.samples, replace=False), f"group {number}")
        rows = self._sheet[self._sheet.index.isin(labels)]
        return rows.assign(**{_MOCK: rows.index.map(labels)}) if self._task.mock else rows

    def prepared(self, draw: int, with_batch: bool = False) -> Prepared:
        """Methods see only the design's columns, since some would look for a batch among the others."""
        columns, options = self._shown + self._batch * with_batch, dict(self._options)
        for key in ("categorical", "numeric"):
            options[key] = [
                name for name in find_columns(options.get(key, ()), self._sheet) if name in columns
            ]
        if with_batch:
            options["adjust"] = [*options.get("adjust", ()), *self._batch]
            options["categorical"] += [name for name in self._batch if name not in options["numeric"]]
        sheet = self.samples(draw)[columns]
        return prepare(self._matrix[sheet.index], sheet, **options)

    def _design_columns(self) -> list[str]:
        """Found by preparing every sample that may be drawn, which also checks the design."""
        sheet = self._sheet
        if self._pools:
            sheet = sheet[sheet.index.isin(np.concatenate(self._pools))]
        if self._task.mock:
            labels = np.random.default_rng(0).permutation(len(sheet)) % len(self._pools)
            sheet = sheet.assign(**{_MOCK: [f"group {label + 1}" for label in labels]})
        whole = prepare(self._matrix[sheet.index], sheet, **self._options)
        if len(whole.study.design.contrasts) > 1:
            raise InputError("a truth belongs to one contrast; make a task of each")
        if seen := [name for name in self._batch if name in whole.typed]:
            raise InputError(f"{seen[0]!r} is in the design, so it cannot be the hidden `batch`")
        return list(dict.fromkeys(whole.typed))

    def _read_truth(self, genes: pd.Index) -> Array:
        if self._task.mock or self._task.genes is None:
            return np.zeros(len(genes))
        truth = read_marks(self._task.genes, self._task.truth, genes)
        if truth.isna().all():
            raise InputError(f"{self._task.genes}: {self._task.truth} is 1 or 0 for no gene of the matrix")
        return truth.to_numpy()


def _meeting(conditions: Conditions, sheet: pd.DataFrame) -> pd.Index:
    """The samples that have one of the listed values in each of the columns."""
    met = np.ones(len(sheet), dtype=bool)
    for column, values in conditions.items():
        cells = sheet[find_name(column, sheet.columns)].map(cell_text, na_action="ignore")
        levels = cells.dropna().unique()
        # One spelling at a time, so that Male is kept beside male, as the design would read them.
        wanted = {value: [level for level in levels if matching(value, [level])] for value in values}
        for value in (value for value, found in wanted.items() if not found):
            raise InputError(unknown(f"value of {column}", value, levels))
        met &= cells.isin([level for found in wanted.values() for level in found])
    return sheet.index[met]
