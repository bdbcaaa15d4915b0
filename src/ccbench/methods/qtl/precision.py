"""The samples' covariance across genes, and how far to shrink it before inverting it."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from ccbench.errors import FitError
from ccbench.methods.logo.spectrum import copy_directions, empty_directions, smallest_ridge
from ccbench.stats.linalg import Array, column_sum_squares, residualise
from ccbench.study import Study, shared

_FEWEST_DF = 10
_RIDGES = np.geomspace(1e-3, 100, 21)  # as multiples of the mean eigenvalue
# On average. Past it, single genes predict their neighbours, and effects leak from one to the next.
_MOST_LEVERAGE = 0.1
_PASSES = 3
_LEAST_HELD_OUT = 1e-4  # of 1 - leverage: single precision cannot resolve less


class Precision(NamedTuple):
    """The genes, each divided by `scale`, on their principal axes."""

    axes: Array  # samples x axes, the largest first; orthogonal to the covariates
    coordinates: Array  # axes x genes
    weights: Array  # of each axis: 1 / (eigenvalue + ridge)
    held_out: Array  # 1 - each gene's leverage
    scale: Array
    ridge: float  # over the mean eigenvalue


@shared
def precision(study: Study) -> Precision:
    """Scale each gene by its own noise, so that the noisy ones do not drown the structure."""
    scale = np.sqrt(study.residual_sum_squares())
    axes = _occupied(study, scale)
    coordinates = study.project(axes) / scale
    for passes in range(1, _PASSES + 1):
        eigenvalues, turn = scipy.linalg.eigh(coordinates @ coordinates.T, driver="evd", check_finite=False)
        eigenvalues = np.maximum(eigenvalues[::-1], 0)
        turn = np.ascontiguousarray(turn[:, ::-1])
        turned = turn.T.astype(np.float32) @ coordinates.astype(np.float32)
        ridge, leverage = _most_powerful(eigenvalues, turned)
        if passes < _PASSES:
            noise = np.sqrt(leverage / (1 - leverage))
            coordinates, scale = coordinates / noise, scale * noise
    weights = (1 / (eigenvalues + ridge)).astype(np.float32)
    axes = (axes @ turn).astype(np.float32)
    return Precision(axes, turned, weights, 1 - leverage, scale, ridge / float(eigenvalues.mean()))


def _occupied(study: Study, scale: Array) -> Array:
    """A basis without the covariates, or the directions that copied samples or removed factors emptied."""
    if study.n_genes < study.residual_df:
        empty = copy_directions(study.expression, study.basis)
    else:
        scaled = residualise(study.centred_genes(slice(None)), study.basis) / scale
        empty = empty_directions(scaled @ scaled.T, study.basis, study.n_genes)
    taken = np.column_stack([study.basis, empty])
    axes = np.linalg.qr(taken, mode="complete")[0][:, taken.shape[1] :]
    if axes.shape[1] < _FEWEST_DF:
        raise FitError(
            f"a scan needs {_FEWEST_DF} residual degrees of freedom, and {study.n_samples} samples leave "
            f"{axes.shape[1]} after the covariates"
        )
    return axes


def _most_powerful(eigenvalues: Array, coordinates: Array) -> tuple[float, Array]:
    """The ridge at which a random marker's effect on a held-out gene y would stand out most; and leverages.

    With W the inverse learnt on the other genes, the statistic's mean is proportional to tr(W) / |Wy|.
    """
    ridges = np.maximum(_RIDGES * eigenvalues.mean(), smallest_ridge(eigenvalues, *coordinates.shape))
    weights = (1 / (eigenvalues + ridges[:, None])).astype(np.float32)
    squares = np.square(coordinates)
    leverage, lengths = np.minimum(weights @ squares, 1 - _LEAST_HELD_OUT), weights**2 @ squares
    signal = weights.sum(axis=1)[:, None] * (1 - leverage) + lengths
    power = np.mean(np.log(signal / np.sqrt(lengths)), axis=1, dtype=np.float64)
    typical = leverage.mean(axis=1)
    allowed = typical <= max(_MOST_LEVERAGE, typical[-1])
    best = np.argmax(np.where(allowed, power, -np.inf))
    return float(ridges[best]), leverage[best].astype(np.float64)


@shared
def sample_noise(study: Study) -> Array:
    """Each sample's mean squared residual, over the average sample's."""
    found = precision(study)
    some = found.coordinates[:, :: max(1, study.n_genes // 2000)]
    noise = column_sum_squares((found.axes @ (some / np.sqrt(column_sum_squares(some)))).T)
    return noise / noise.mean()
