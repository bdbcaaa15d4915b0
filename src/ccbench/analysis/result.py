"""What every command on a user's data returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from ccbench.data.preparation import Prepared
from ccbench.io.outputs import write_outputs
from ccbench.reports.terminal import paragraphs


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(ABC):
    """What every result has. Printing one, or showing it in a notebook, gives a summary."""

    command: ClassVar[str]
    table: pd.DataFrame  # the main one
    notes: tuple[str, ...]  # what was done
    warnings: tuple[str, ...]  # what the user should check
    settings: Mapping[str, Any]  # as `run.json` records them
    prepared: Prepared

    @property
    @abstractmethod
    def headline(self) -> str:
        """What was found, in a line or a few."""

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """What `write` writes, by file name."""

    def summary(self) -> pd.DataFrame | None:
        """A few rows to show beside the headline."""
        return None

    def write(self, folder: str | Path) -> list[Path]:
        """Write the tables, the report and `run.json`: all of them, or none."""
        settings = {**self.prepared.settings, **self.settings}
        return write_outputs(Path(folder), self.command, self.files(), settings, self.prepared.inputs)

    def __repr__(self) -> str:
        parts = [paragraphs([*self.prepared.describe(), *self.notes])]
        if (summary := self.summary()) is not None:
            parts.append(summary.to_string(index=False))
        return "\n\n".join([*parts, paragraphs(self.headline.splitlines(), self.warnings)])

    def _repr_html_(self) -> str:
        lines = [f"<strong>{escape(line)}</strong>" for line in self.headline.splitlines()]
        lines += [f"Warning: {escape(warning)}" for warning in self.warnings]
        lines.append(f"<small>{escape(' '.join([*self.prepared.describe(), *self.notes]))}</small>")
        summary = self.summary()
        table = "" if summary is None else summary.to_html(index=False)
        return "".join(f"<p>{line}</p>" for line in lines) + table
