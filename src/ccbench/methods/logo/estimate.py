"""Alternate between the regression across genes and the estimate of the null."""

from typing import NamedTuple

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.logo.empirical_null import Null, fit_null
from ccbench.methods.logo.holes import Holes, find_holes
from ccbench.methods.logo.randomised import model_covariance
from ccbench.methods.logo.regression import GeneRegression, HeldOut
from ccbench.methods.logo.rotation import Rotation, rotate
from ccbench.methods.logo.samples import SampleResiduals
from ccbench.methods.logo.ties import distinct_genes, tie_inflation
from ccbench.stats.linalg import Array
from ccbench.stats.regression import Estimates
from ccbench.study import Study, shared

FEWEST_GENES = 50  # at 30, p = 0.001 is passed 1.5 to 2 times too often
_FEWEST_PASSES, _MOST_PASSES = 3, 12
_TOLERANCE = 0.1  # root mean square change of the null-looking genes' statistics


class Estimate(NamedTuple):
    """Everything that the tests need."""

    coordinates: Array  # tested columns x genes: x's coordinates, less what the other genes predict
    variance: Array  # each gene's factor on a null covariance
    widening: Array  # a matrix, or one per gene, by which holes multiply the errors
    empirical: Array  # the null covariance that the bulk of the genes shows
    model: Array  # the one that a randomised x implies
    triangle: Array  # the tested columns, in the basis of `coordinates`
    df: float | Array
    passes: int
    converged: bool
    n_tied: int  # genes whose variance was raised for their ties
    rotation: Rotation
    held_out: HeldOut
    sample_variances: Array  # of what the other samples cannot predict

    @property
    def dense_ratio(self) -> float:
        return float(np.trace(np.linalg.solve(self.model, self.empirical)) / len(self.model))

    def estimates(self, null: Array) -> Estimates:
        """The effects of the tested columns, with errors from one of the two null covariances."""
        covariance = self.widening @ null @ np.swapaxes(self.widening, -2, -1)
        coordinates = np.where(np.isnan(self.variance), np.nan, self.coordinates)
        return Estimates(coordinates.T, covariance, self.variance, self.df).of(np.linalg.inv(self.triangle))


@shared
def estimate(study: Study) -> Estimate:
    """Run the steps that the whole family has in common."""
    n_distinct = _count_genes(study)
    rotation = rotate(study)
    regression = GeneRegression(rotation)
    weights = regression.first_weights()
    residual_df = df = float(rotation.df)
    rivals = np.ones((3, study.n_genes), dtype=np.float32)
    null, previous, converged = None, np.zeros(1), False
    for passes in range(1, _MOST_PASSES + 1):
        fit = regression.fit(weights)
        errors = fit.errors / np.sqrt(fit.noise)
        if passes == 2:  # once is enough: these describe the noise, which later weights barely change
            samples = SampleResiduals(rotation, fit)
        if null is not None:
            shares = samples.shares(fit.contrast)
            rivals = samples.variance_factors(shares)
            df = 1 / (1 / residual_df + _extra_tail(null, rivals, samples.excess_kurtosis(shares)))
        null = fit_null(errors, rivals, df, null)
        weights = null.weights / null.factor / fit.noise

        errors /= np.sqrt(np.diagonal(null.covariance)[:, None])
        converged = bool(np.mean(null.weights * (errors - previous) ** 2) < _TOLERANCE**2)
        if converged and passes >= _FEWEST_PASSES:
            break
        previous = errors.astype(np.float32)

    assert null is not None
    inflation, triangle = tie_inflation(study), study.design.in_basis(rotation.tested_basis)
    result = Estimate(
        coordinates=fit.errors * rotation.scale,
        variance=fit.noise * null.factor * inflation * rotation.scale**2,
        widening=np.eye(len(triangle)),
        empirical=null.covariance,
        model=model_covariance(rotation, fit, samples, null.covariance),
        triangle=triangle,
        df=1 / (1 / df + 2 / n_distinct),  # the null's spread is itself an estimate
        passes=passes,
        converged=converged,
        n_tied=int(np.count_nonzero(inflation > 1)),
        rotation=rotation,
        held_out=fit,
        sample_variances=samples.variances,
    )
    if study.matrix.missing is None:
        return result
    return _without_holes(result, find_holes(study, rotation, fit.contrast, triangle))


def _without_holes(result: Estimate, holes: Holes) -> Estimate:
    """Test the observed values alone. The filled ones also shaped the null, so that is fitted again."""
    coordinates, variance = result.coordinates + holes.shift, result.variance * holes.variance
    df, known = 1 / (1 / result.df + holes.inverse_df), ~np.isnan(variance)
    if np.count_nonzero(known) < FEWEST_GENES:
        raise FitError(f"logo needs {FEWEST_GENES} genes with enough observed values to test")
    errors = np.linalg.solve(holes.widening, coordinates.T[:, :, None])[:, :, 0].T / np.sqrt(variance)
    # A hole also loses the part of the structure that it would have cancelled, by an amount to be learnt.
    widened = np.mean(np.sum(holes.widening[known] ** 2, axis=2), axis=1)
    rivals = np.stack([np.ones_like(widened), widened]).astype(np.float32)
    null = None
    for _ in range(2):
        null = fit_null(errors[:, known], rivals, float(np.median(df[known])), null)
    assert null is not None
    variance[known] *= null.factor
    return result._replace(
        coordinates=coordinates, variance=variance, widening=holes.widening, empirical=null.covariance, df=df
    )


def _count_genes(study: Study) -> float:
    need = f"logo learns its null distribution from the genes, so it needs at least {FEWEST_GENES}"
    if study.n_genes < FEWEST_GENES:
        raise FitError(f"{need} and there are {study.n_genes}")
    count = distinct_genes(study)
    if count < FEWEST_GENES:
        raise FitError(
            f"{need}, and so many of these repeat the same values that they are worth {int(count)}; "
            "drop the genes that are zero in nearly every sample, and any copies of a gene"
        )
    return count


def _extra_tail(null: Null, rivals: Array, kurtosis: float) -> float:
    """What to add to 1/df for noise that differs between groups, or that few samples cannot average out."""
    trust = null.blend[-1]
    unexplained = trust * (1 - trust) * np.var(rivals[-1] / rivals[-2], dtype=np.float64) / 2
    return max(unexplained, kurtosis / (6 + 4 * kurtosis))
