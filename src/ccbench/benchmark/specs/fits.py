"""Specs of the jobs that draw datasets, fit methods to them and gather the scores."""

from dataclasses import dataclass, replace
from typing import Any

from ccbench.benchmark.specs.backgrounds import Background
from ccbench.methods.call import Call
from ccbench.simulation.seeds import digest


@dataclass(frozen=True)
class OwnFunction:
    """A user's metric or recipe."""

    source: str  # FILE.py:FUNCTION
    code: str  # its fingerprint


@dataclass(frozen=True)
class Cell:
    """All that its datasets follow from."""

    seed: int
    experiment: str
    scenario: dict[str, Any]  # as `Scenario.identity` gives it
    background: Background
    recipe: OwnFunction | None = None


@dataclass(frozen=True)
class Block:
    """Replicates of one cell, from 0, that share a cache file."""

    cell: Cell
    start: int
    stops: list[int]  # each planned fit's

    @property
    def replicates(self) -> range:
        return range(self.start, max(self.stops))

    def fits_on(self, replicate: int) -> list[int]:
        return [index for index, stop in enumerate(self.stops) if replicate < stop]


@dataclass(frozen=True)
class PlannedFit:
    call: Call
    code: str  # its method's fingerprint

    @property
    def key(self) -> str:
        """Without the method's name, so that a plug-in keeps its fits when its folder moves."""
        return digest(self.code, self.call.k, self.call.leading, self.call.options)

    @classmethod
    def of(cls, call: Call, code: str) -> PlannedFit:
        return cls(replace(call, label=""), code)


@dataclass(frozen=True)
class Scoring:
    thresholds: list[str]
    metrics: dict[str, OwnFunction]


@dataclass(frozen=True)
class FitSpec:
    blocks: list[Block]
    fits: list[PlannedFit]
    scoring: Scoring
    code: str  # the fingerprint of simulating and scoring
    libraries: str  # that of the planner's numerical libraries
    files: dict[str, str]  # that of each plug-in's file, by its path


@dataclass(frozen=True)
class ExperimentSpec:
    name: str
    panels: list[str]  # each cell's
    methods: list[str]  # each planned fit's label
    ks: list[int | str | None]  # and the K that it stands for
    cells: dict[str, list[int]]  # for each fit job, the number of each block's cell, from 1
    own_metrics: list[str]


@dataclass(frozen=True)
class TablesSpec:
    experiments: list[str]
    own_metrics: list[str]
    version: str
    config: dict[str, Any]


@dataclass(frozen=True)
class DatasetSpec:
    name: str
    cell: Cell
    replicate: int  # from 0


@dataclass(frozen=True)
class AlikeJobs:
    """An experiment's fitting at one size."""

    timed: FitSpec  # with one block, of a middling cell
    datasets: list[int]  # for each planned fit
    jobs: int
    mem_mb: int


@dataclass(frozen=True)
class EstimateSpec:
    groups: list[AlikeJobs]
