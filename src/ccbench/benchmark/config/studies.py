"""The config's `studies`: the ISVA paper's analyses of a real study."""

# ruff: noqa: RUF012  # pydantic copies defaults

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ccbench.benchmark.config.data import DataEntry, Names
from ccbench.benchmark.config.methods import Methods
from ccbench.benchmark.config.values import File
from ccbench.errors import InputError


class StudyEntry(DataEntry):
    simulated: bool = False
    methods: Methods | None = None  # beside the paper's
    gene_sets: File | None = None
    probe_map: File | None = None
    symbol_column: str = "symbol"
    expected_sets: Names = []
    confounding_sets: Names = []
    direction: Literal["both", "up", "down"] = "both"
    q: Annotated[float, Field(gt=0, lt=1)] = 0.05

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.simulated:
            self.require("a study", "matrix", "samples", "test")
        elif self.data or self.matrix or self.samples or any(self.design.values()):
            raise InputError("a simulated study takes no matrix, samples or design")
        return self
