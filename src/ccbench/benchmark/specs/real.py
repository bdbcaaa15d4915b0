"""Specs of the jobs on real data: downloads, tasks with a known answer, and studies."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ccbench.benchmark.specs.fits import PlannedFit

KNOWN_BATCH = "known-batch"  # the scoreboard's row that is told the recorded batch

Conditions = dict[str, list[str]]  # by column of the sample sheet, the values that a sample may have


@dataclass(frozen=True)
class DownloadSpec:
    url: str
    path: Path


@dataclass(frozen=True)
class PublicSpec:
    name: str
    folder: Path


@dataclass(frozen=True)
class Data:
    matrix: Path
    samples: Path
    design: dict[str, Any]  # the `DesignOptions` that were given


@dataclass(frozen=True)
class Group:
    samples: int
    where: Conditions


@dataclass(frozen=True)
class Task:
    """All that its draws and their truth follow from. `config.real.TaskEntry` explains the fields."""

    name: str
    seed: int
    data: Data
    genes: Path | None
    truth: str
    control_column: str | None
    batch: list[str]
    where: Conditions
    exclude: list[str]
    draw: list[Group]
    mock: bool


@dataclass(frozen=True)
class TaskSpec:
    task: Task
    draws: int
    fits: dict[str, PlannedFit]  # by the `method` column
    files: dict[str, str]  # the fingerprint of each of the user's files, plug-ins' included
    output: Path


@dataclass(frozen=True)
class ScoreboardSpec:
    tasks: list[Path]
    draws: Path
    scoreboard: Path


@dataclass(frozen=True)
class GeneSets:
    file: Path | None
    probe_map: Path | None
    symbol_column: str
    expected: list[str]
    confounding: list[str]


@dataclass(frozen=True)
class StudySpec:
    name: str
    seed: int
    data: Data | None  # None for the simulated study
    gene_sets: GeneSets
    direction: str
    q: float
    fits: dict[str, PlannedFit]  # by the `method` column
    contents: str  # the fingerprint of the user's files, and of the methods behind the factors
