"""The audit's datasets: the user's matrix and design, with x dealt out afresh and effects planted."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ccbench.analysis.auditing.background import (
    counts_without_effect,
    values_without_effect,
)
from ccbench.analysis.auditing.relabelling import Labels
from ccbench.data.missing_values import fill_missing
from ccbench.methods.components import principal_components
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.signal import draw_signal
from ccbench.simulation.tested import TIED_COMPONENTS, z_scores
from ccbench.simulation.thinning import effect_span, plant_counts
from ccbench.simulation.truth import Dataset, Truth
from ccbench.stats.counts import enough_reads, log_cpm
from ccbench.stats.linalg import Array, residualise, unwhiten, whiten
from ccbench.study import Lead, Matrix, Study

FEWEST_GENES = 20


class Planted(NamedTuple):
    study: Study
    true: Array  # a mask of its genes that respond to x


def tied_components(study: Study) -> Array:
    return principal_components(study, max(1, min(TIED_COMPONENTS, study.residual_df // 3)), False)[1]


@dataclass(frozen=True)
class Material:
    """What every dataset of one audit is made from. Arrays are unwhitened."""

    background: Array  # without the real effect; raw counts if `in_counts`
    in_counts: bool
    scales: Array  # each gene's residual standard deviation, on the analysed scale
    components: Array  # a new x can be tied to a mix of these: the real confounder, or the leading PCs
    missing: Array | None
    labels: Labels
    recorded: str  # the processing variable that the real x is confounded with, if any

    @classmethod
    def of(cls, study: Study, labels: Labels, confounder: Lead | None, rng: np.random.Generator) -> Material:
        """`confounder` is the pattern that the real x is tied to, if it is."""
        missing, whitening = study.matrix.missing, study.matrix.whitening
        in_counts = study.matrix.counts is not None and missing is None
        background = (counts_without_effect if in_counts else values_without_effect)(study, rng)
        null = Study(whiten(log_cpm(background) if in_counts else background, whitening), study.design)
        scales = np.sqrt(np.maximum(null.residual_sum_squares(), 0) / null.residual_df)
        if confounder is None:
            components, recorded = tied_components(null), ""
        else:  # each sample's score on its genes, now that the real effect is gone
            weights = study.project(confounder.score[:, None]) / study.sum_squares()
            components, recorded = residualise(null.combine(weights), null.null_basis), confounder.column
        return cls(background, in_counts, scales, unwhiten(components, whitening), missing, labels, recorded)

    def draw(self, scenario: Scenario, rng: np.random.Generator) -> Planted:
        """A study as `associate` would build it from a matrix in which the scenario holds."""
        real, whitening = self.labels.design, self.labels.whitening
        direction = self.components @ rng.standard_normal(self.components.shape[1:])
        tested, score = self.labels.draw(direction, scenario.pc_rho2, rng)
        dataset = self._plant(z_scores(score), replace(scenario, pc_rho2=0.0), rng)

        values = dataset.expression
        if self.missing is not None:
            fill_missing(values, self.missing, unwhiten(real.covariates, whitening))
        processing = dict(real.processing)
        if self.recorded and scenario.pc_rho2:  # as in the real study, what x is confounded with is on record
            processing[self.recorded] = whiten(direction, whitening)
        confounders = list(whiten(dataset.recorded_confounders, whitening).T)
        matrix = Matrix(
            whiten(values, whitening),
            missing=self.missing,
            counts=dataset.counts,
            whitening=whitening,
        )
        design = self.labels.design_with(tested, processing=processing, confounders=confounders)
        study = Study(matrix, design, controls=dataset.controls)

        kept = ~study.degenerate_genes()
        if dataset.counts is not None:
            expressed = kept & enough_reads(dataset.counts, tested)
            kept = expressed if np.count_nonzero(expressed) >= FEWEST_GENES else kept
        return Planted(study if kept.all() else study.genes(kept), dataset.truth.effect[kept] != 0)

    def _plant(self, x: Array, scenario: Scenario, rng: np.random.Generator) -> Dataset:
        """The scenario's shares are of the finished genes' variance; the noise keeps its size."""
        effects, confounding = np.array([scenario.sigma_x2, scenario.sigma_u2]) / scenario.background_share
        if self.in_counts:
            typical = float(np.median(self.scales))
            effect_sd = effect_span(x) * typical * np.sqrt(effects / max(scenario.causal_fraction, 1e-9))
            sizes = replace(scenario, effect_sd=effect_sd, confounder_sd=2 * typical * np.sqrt(confounding))
            return plant_counts(self.background, x, sizes, rng)
        causes, slopes, _ = draw_signal(self.background, x, scenario, (effects, confounding), rng)
        slopes *= self.scales
        values = causes @ slopes
        values += self.background
        truth = Truth(slopes[0], self.background, causes[:, 1:], slopes[1] != 0)
        return Dataset.of(values, x, causes[:, 1:], truth, scenario, rng)
