"""MOUTHWASH: effects from a mixture of normals centred on 0, fitted together with the confounding."""

from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.optimize import nnls

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import regress
from ccbench.methods.components import principal_components
from ccbench.methods.options import Iterations
from ccbench.stats.linalg import Array, orthonormalise
from ccbench.stats.moderation import moderate
from ccbench.study import Fit, Progress, Study

_NULL_BONUS = 9  # the penalty is worth this many more null genes
_MOST_INFLATION = 10
_SMALLEST_GAIN = 1e-4  # in log likelihood
_WARM_UP = 5  # rounds of EM on the shares alone
_COLLAPSE_NOTE = (
    "MOUTHWASH takes over 90% of genes to respond, so it calls most of them. "
    "A confounder that its factors miss has the same result."
)


class _State(NamedTuple):
    objective: float
    residual: Array  # the effects, less their confounding
    precision: Array  # components x genes
    ratios: Array  # each component's density over the mixture's


class _Likelihood:
    """Of [slopes, log(most inflation / inflation), shares]. All but the slopes are at least 0.

    A term in the shares' sum takes the place of their constraint: it is 1 at the maximum.
    """

    def __init__(self, effect: Array, variance: Array, loadings: Array) -> None:
        self._effect, self._variance = effect, variance
        # On these axes the least-squares start is a projection, and the curvature is well conditioned.
        self._loadings = orthonormalise((loadings / np.sqrt(variance)).T)[0].T * np.sqrt(variance)
        self._k = len(self._loadings)
        lowest, highest = variance.min() / 100, 16 * np.max(effect**2 - variance)
        doublings = max(int(np.log2(highest / lowest)) + 1, 1) if highest > 0 else 7
        self.grid = np.append(0, lowest * 2.0 ** np.arange(doublings + 1))

    def start(self) -> Array:
        shares = np.append(0.9, np.full(self.grid.size - 1, 0.1 / (self.grid.size - 1)))
        point = np.concatenate(
            [self._loadings @ (self._effect / self._variance), [np.log(_MOST_INFLATION)], shares]
        )
        ratios, shares = self.at(point).ratios, self.shares(point)
        for _ in range(_WARM_UP):
            counts = shares * (ratios @ (1 / (shares @ ratios)))
            counts[0] += _NULL_BONUS
            shares[:] = counts / counts.sum()
        return point

    def shares(self, point: Array) -> Array:
        return point[self._k + 1 :]

    def inflation(self, point: Array) -> float:
        return float(_MOST_INFLATION * np.exp(-point[self._k]))

    def at(self, point: Array) -> _State:
        residual, shares = self._effect - point[: self._k] @ self._loadings, self.shares(point)
        precision = np.reciprocal(self.grid[:, None] + self.inflation(point) * self._variance)
        density = precision * (-0.5 * residual**2)
        np.exp(np.maximum(density, -300, out=density), out=density)  # the floor keeps clear of underflow
        density *= np.sqrt(precision)
        mixture = shares @ density
        density /= mixture
        penalty = _NULL_BONUS * np.log(shares[0]) - (residual.size + _NULL_BONUS) * (shares.sum() - 1)
        constant = residual.size * np.log(2 * np.pi) / 2
        return _State(float(np.log(mixture).sum() + penalty - constant), residual, precision, density)

    def newton_step(self, point: Array, state: _State) -> Array:
        """To the peak of a quadratic, within the bounds. Its curvature is the scores' sum of squares."""
        k, shares, residual = self._k, self.shares(point), state.residual
        pulls = state.ratios * state.precision
        first, second = shares @ pulls, shares @ (pulls * state.precision)
        by_inflation = self.inflation(point) * self._variance * (first - residual**2 * second) / 2
        scores = np.vstack([self._loadings * (residual * first), by_inflation, state.ratios])
        gradient, curvature = scores.sum(axis=1), scores @ scores.T
        gradient[k + 1 :] -= residual.size + _NULL_BONUS
        gradient[k + 1] += _NULL_BONUS / shares[0]
        curvature[k + 1, k + 1] += _NULL_BONUS / shares[0] ** 2
        # Narrow components are nearly copies of one another.
        root = scipy.linalg.cholesky(curvature + np.diag(1e-9 * curvature.diagonal() + 1e-9))
        target = scipy.linalg.solve_triangular(root, gradient, trans="T")
        corner = root[k:, k:]
        bounded = nnls(corner, target[k:] + corner @ point[k:], maxiter=100 * len(corner))[0] - point[k:]
        return np.append(np.linalg.solve(root[:k, :k], target[:k] - root[:k, k:] @ bounded), bounded)


def mouthwash(study: Study, k: int, *, iterations: Iterations = 500) -> Fit:
    """There are no p-values. The effect is a posterior mean, and the statistic is from before shrinking."""
    components = principal_components(study, k, True)[1]
    if study.n_genes < 2 * (components.shape[1] + 2):
        raise FitError(f"{study.n_genes} genes are too few for MOUTHWASH to fit their distribution")
    fitted, length = regress(study, components), study.tested_length()
    variance = moderate(fitted.residual_sum_squares / fitted.df, fitted.df).variance / length**2
    likelihood = _Likelihood(fitted.on_tested[0] / length, variance, fitted.on_factors)
    point, state, progress = _maximise(likelihood, iterations)

    shares, inflation = likelihood.shares(point), likelihood.inflation(point)
    notes = (_COLLAPSE_NOTE,) if shares[0] < 0.1 else ()
    return Fit(
        state.residual * ((shares * likelihood.grid) @ (state.ratios * state.precision)),
        None,
        state.residual / np.sqrt(inflation * variance),
        np.full(study.n_genes, np.nan),
        k_used=components.shape[1],
        progress=Progress(*progress, dropped=k - components.shape[1], notes=notes),
        diagnostics={
            "null_share": shares[0] / shares.sum(),
            "variance_inflation": inflation,
            "components": shares.size,
            "objective": state.objective,
        },
        own_q=_running_mean(np.minimum(shares[0] * state.ratios[0], 1)),
    )


def _maximise(likelihood: _Likelihood, iterations: int) -> tuple[Array, _State, tuple[int, bool]]:
    point = likelihood.start()
    state = likelihood.at(point)
    for rounds in range(1, iterations + 1):
        step, before = likelihood.newton_step(point, state), state.objective
        for size in 0.9 * 0.5 ** np.arange(20):  # a whole step can empty a component that a few genes need
            trial = point + size * step
            if likelihood.inflation(trial) > 1e-6 and (reached := likelihood.at(trial)).objective > before:
                point, state = trial, reached
                break
        if state.objective - before < _SMALLEST_GAIN * size:
            return point, state, (rounds, True)
    return point, state, (iterations, False)


def _running_mean(lfdr: Array) -> Array:
    """Each gene's q: the mean local FDR of the genes whose local FDR is no larger."""
    ordered = np.sort(lfdr)
    counts = ordered.searchsorted(lfdr, "right")
    return np.cumsum(ordered)[counts - 1] / counts
