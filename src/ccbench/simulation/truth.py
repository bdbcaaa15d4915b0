"""A simulated dataset, and the truth behind it."""

from dataclasses import dataclass, replace

import numpy as np

from ccbench.simulation.scenario import Scenario
from ccbench.simulation.tested import z_scores
from ccbench.stats.linalg import Array
from ccbench.study import Matrix, Study


@dataclass(frozen=True)
class Truth:
    """What only the oracle and the scores may see."""

    effect: Array  # direct, per gene and unit of x, on the scale of the finished matrix; 0 for a null gene
    background: Array
    confounders: Array  # samples x those that act on any gene
    confounded: Array  # a mask of the genes on which they act
    indirect: Array | float = 0.0  # the slope on x that each gene owes to confounders

    def of(self, reading: str) -> Truth:
        """The total reading is about any association with x, and the specific one about direct effects."""
        return replace(self, effect=self.effect + self.indirect, indirect=0.0) if reading == "total" else self


@dataclass(frozen=True)
class Dataset:
    """What an analyst would have, and the truth."""

    expression: Array
    x: Array
    controls: Array  # a mask of null genes, for the methods that need such help
    recorded_confounders: Array  # samples x confounders, as measured, for the methods that need those
    truth: Truth
    covariates: Array | None = None
    counts: Array | None = None  # the raw counts behind `expression`

    @classmethod
    def of(
        cls,
        expression: Array,
        x: Array,
        confounders: Array,
        truth: Truth,
        scenario: Scenario,
        rng: np.random.Generator,
    ) -> Dataset:
        """Draw the control genes, and a record of the confounders."""
        null = np.flatnonzero(truth.effect == 0)
        controls = np.zeros(truth.effect.size, dtype=bool)
        controls[rng.permutation(null)[: min(controls.size // 10, null.size // 2)]] = True
        recorded = np.sqrt(1 - scenario.confounder_error) * np.apply_along_axis(z_scores, 0, confounders)
        recorded += np.sqrt(scenario.confounder_error) * rng.standard_normal(confounders.shape)
        return cls(expression, x, controls, recorded, truth)

    def rows(self, samples: Array) -> Dataset:
        """The same dataset with only some of its samples."""
        truth = replace(
            self.truth, background=self.truth.background[samples], confounders=self.truth.confounders[samples]
        )
        covariates, counts = (
            None if part is None else part[samples] for part in (self.covariates, self.counts)
        )
        recorded = self.recorded_confounders[samples]
        return Dataset(
            self.expression[samples], self.x[samples], self.controls, recorded, truth, covariates, counts
        )

    def study(self) -> Study:
        """All that a method may see of it."""
        return Study(
            Matrix(self.expression, counts=self.counts),
            self.x,
            self.covariates,
            controls=self.controls,
            confounders=list(self.recorded_confounders.T),
        )
