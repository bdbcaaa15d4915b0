"""The config's `qtl_scan` section."""

# ruff: noqa: RUF012  # pydantic copies defaults

from typing import Annotated

from pydantic import Field

from ccbench.benchmark.config.methods import Methods
from ccbench.benchmark.config.values import Listed, Replicates, Section


class QtlScan(Section):
    methods: Methods = Field(["pca", "peer"], validate_default=True)
    k: Annotated[list[Annotated[int, Field(ge=0)]], Listed, Field(min_length=1)] = [0, 2, 5, 10, 20]
    replicates: Replicates = 4
