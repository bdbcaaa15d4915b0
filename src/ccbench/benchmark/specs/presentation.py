"""Specs of the jobs that present results."""

from dataclasses import dataclass, field
from typing import Any

from ccbench.methods.call import K
from ccbench.reports.figures.view import Style, View


@dataclass(frozen=True)
class Shown:
    """The part of one experiment that a figure shows."""

    experiment: str
    ks: list[K]
    methods: list[Style]
    follow_k: list[str]  # the ids that take their K from the grid
    varied: list[str]


@dataclass(frozen=True)
class FigureSpec:
    name: str
    source: str  # its module in `benchmark.figures`
    kind: str  # and its function there
    title: str
    caption: str
    formats: list[str]
    shown: list[Shown] = field(default_factory=list)
    threshold: str = "p=0.01"
    rows: list[str] = field(default_factory=list)
    x: str | None = None
    study: str = ""
    simulated: bool = False

    @property
    def view(self) -> View:
        return View([style for each in self.shown for style in each.methods], self.threshold, self.x)


@dataclass(frozen=True)
class Judged:
    """What an experiment's tables do not say, and a verdict depends on."""

    fit_k: int | None
    impostors: list[str]  # ids that are a method's name, on an entry that is not that method as it comes


@dataclass(frozen=True)
class ClaimsSpec:
    experiments: dict[str, Judged]
    theory: bool
    studies: dict[str, bool]  # whether each is simulated


@dataclass(frozen=True)
class ReportSpec:
    figures: list[FigureSpec]
    studies: dict[str, bool]
    config: dict[str, Any]
    key: str  # of the templates and the version, so that a change to them redoes the page
