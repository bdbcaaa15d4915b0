"""The spec of the job that measures the bias theory."""

from dataclasses import dataclass

from ccbench.benchmark.specs.backgrounds import Background


@dataclass(frozen=True)
class TheorySpec:
    seed: int
    background: Background
    samples: int
    genes: int
    replicates: int
    draws: int
