"""Specs of backgrounds."""

from dataclasses import dataclass
from pathlib import Path

from ccbench.io.options import GUESS, ReadOptions


@dataclass(frozen=True)
class Background:
    """What a job that draws datasets is told of their background."""

    name: str
    key: str | None = None  # of the matrix that a `background` job prepares; None if it is simulated


@dataclass(frozen=True)
class BackgroundSpec:
    background: Background
    files: list[Path]
    read: ReadOptions = GUESS
    counts: bool = False  # keep the raw counts, for thinning
