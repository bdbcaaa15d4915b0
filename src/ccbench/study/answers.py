"""What methods return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ccbench.stats.linalg import Array
from ccbench.stats.qvalue import qvalues
from ccbench.stats.regression import Estimates, gene_tests


@dataclass(frozen=True)
class Progress:
    """How an estimate went."""

    iterations: int = 0
    converged: bool | None = None  # None where the method has no convergence test
    dropped: int = 0  # factors asked for and not used
    collapsed: int = 0  # factors that shrank to almost nothing, and are still used
    notes: tuple[str, ...] = ()  # plain sentences for the user


@dataclass(frozen=True)
class Factors:
    """Estimated confounders, which the common per-gene test then adjusts for."""

    values: Array  # samples x K
    progress: Progress = Progress()


@dataclass(frozen=True)
class Lead:
    """Which of two readings leads, and why."""

    reading: Literal["specific", "total"]
    reason: Literal["unrelated", "partial", "undecided", "processing", "share", "dense"]
    share: float  # of x that the structure shared by genes explains
    score: Array  # each sample's, on the broad pattern that goes with x
    column: str = ""  # the processing variable that explains the pattern
    factors: Array | None = None  # covariates that stand in for the reading elsewhere, where any are safe


@dataclass(frozen=True)
class Fit:
    """A method's answer, one entry per gene. What a method does not define is None.

    In an F test, `effect` and `se` are genes x columns. A gene that cannot be tested has NaN.
    The fields are those of the first contrast, in the leading reading.
    """

    effect: Array | None  # per unit of x
    se: Array | None  # of `effect`
    statistic: Array  # t or z; F for several tested columns
    p: Array  # all NaN for a method that has only `own_q`
    df: float | Array = np.inf  # of the statistic's denominator; by gene where values are missing
    factors: Array | None = None  # samples x K
    k_used: int | None = None
    progress: Progress = Progress()
    diagnostics: Mapping[str, float] = field(default_factory=dict)
    df_tested: int = 1  # with more than 1 the statistic is F, and otherwise t
    own_q: Array | None = None  # in place of Storey's
    estimates: Estimates | None = None  # where a method gives these, any contrast can be tested
    readings: Mapping[str, Fit] = field(default_factory=dict)  # by name, the leading one first
    lead: Lead | None = None  # where there are readings
    contrasts: Mapping[str, Fit] = field(default_factory=dict)  # by the design's names

    @classmethod
    def of(cls, estimates: Estimates, **rest: Any) -> Fit:
        """The test of all the tested columns."""
        return cls(**gene_tests(estimates)._asdict(), estimates=estimates, **rest)

    def testing(self, contrast: Array) -> Fit:
        """The test of a contrast of the tested columns, in every reading."""
        assert self.estimates is not None
        estimates = self.estimates.of(contrast)
        readings = {name: reading.testing(contrast) for name, reading in self.readings.items()}
        return replace(self, **gene_tests(estimates)._asdict(), estimates=estimates, readings=readings)

    @property
    def tests(self) -> list[Fit]:
        """The fit of each contrast, or the one test where there are none."""
        return list(self.contrasts.values()) or [self]

    @cached_property
    def q(self) -> Array:
        """Storey's q-values, unless the method has its own."""
        return qvalues(self.p) if self.own_q is None else self.own_q
