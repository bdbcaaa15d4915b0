"""PEER: factor analysis by variational Bayes, with a relevance prior that shrinks surplus factors.

Y = F W' + noise with F = [known covariates, hidden factors]. Column k of W has precision alpha_k, and gene p
has noise precision tau_p. The updates, priors and start are the original's, so the fixed point is too.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from ccbench.errors import FitError
from ccbench.methods.components import components_of, direct_factors, principal_components
from ccbench.methods.options import Iterations, Tolerance
from ccbench.methods.weighted import unit_genes, weighted_gram
from ccbench.stats.linalg import Array, orthonormalise, residualise
from ccbench.study import Factors, Progress, Study

_ALPHA_SHAPE, _ALPHA_RATE = 0.001, 0.1
_TAU_SHAPE, _TAU_RATE = 0.1, 10
_KNOWN_PRECISION = 100  # of the covariates' entries; that of the hidden factors' is 1
_ENTRY_VARIANCE = 0.01  # added to every entry of Y
_COLLAPSED_LENGTH = 0.01  # factors start at length 1, and those that the data support stay near or above it
_LARGEST_SUM_SQUARES = 1e30  # single precision must hold it
_PLAIN_SWEEPS = 5  # without momentum, while tau leaves its arbitrary start
_STILL_SWEEPS = 3
_FEWEST_SWEEPS = 30
_SWEEPS_ON_NOISE = 50


def unsupervised(
    study: Study, k: int, *, iterations: Iterations = 1000, tolerance: Tolerance = 2e-6
) -> Factors:
    """Hidden factors beside the known covariates."""
    return _peer(study, k, False, iterations, tolerance)


def supervised(
    study: Study, k: int, *, iterations: Iterations = 1000, tolerance: Tolerance = 2e-6
) -> Factors:
    """Hidden factors beside x and the known covariates. They may still correlate with x."""
    return _peer(study, k, True, iterations, tolerance)


class _Posterior:
    """The variational posterior, with the two halves of a sweep.

    With `turn` chosen so that turn' E[F'F] turn = I and turn' diag(alpha) turn = diag(1 / values), gene p's
    loadings have covariance turn diag(1 / (tau_p + 1 / values)) turn', so no gene needs its own inverse.
    Arrays with a column per gene are in those turned axes, in single precision, for genes of unit length.
    """

    def __init__(self, study: Study, known: Array, hidden: Array) -> None:
        self._genes, self._known = unit_genes(study, False), known
        self._squares = study.sum_squares().astype(np.float32)
        self._prior = np.diag(np.repeat([_KNOWN_PRECISION, 1], [known.shape[1], hidden.shape[1]]))
        start = np.column_stack([known, hidden])
        least_squares = np.linalg.pinv(start).T
        self._set_alpha(np.einsum("ik,ik->k", least_squares, study.gram() @ least_squares))
        self.tau = np.full(study.n_genes, 0.01, np.float32)
        self._covariance = np.zeros(self._prior.shape)  # of each sample's factors
        self._look_along(start)

    def _set_alpha(self, loading_squares: Array) -> None:
        self._alpha = (_ALPHA_SHAPE + len(self._genes) / 2) / (_ALPHA_RATE + loading_squares / 2)

    def _look_along(self, factors: Array) -> None:
        self._moments = len(factors) * self._covariance + factors.T @ factors
        # LAPACK is called directly here and below: on a small study, its wrappers cost more than it does.
        self._values, axes, failed = lapack.dsygv(self._moments, np.diag(self._alpha))
        if failed:
            raise np.linalg.LinAlgError("the factors' moments have no eigenvectors")
        self._turn = axes / np.sqrt(self._values)
        self._cross = (factors @ self._turn).T.astype(np.float32) @ self._genes.T

    def propose(self) -> Array:
        """Update the loadings and alpha; return the hidden factors that they imply."""
        turn, n_known, tau = self._turn, self._known.shape[1], self.tau
        self._spread = np.reciprocal(tau + (1 / self._values[:, None]).astype(np.float32))
        self._loadings = self._cross * self._spread
        self._loadings *= tau
        weighted = self._loadings * self._squares
        plain = weighted @ self._loadings.T + np.diag(self._spread.sum(axis=1))
        self._set_alpha(np.vecdot(turn @ plain, turn))
        weighted *= tau
        self._signal = turn @ (weighted @ self._loadings.T) @ turn.T
        self._covariance = np.linalg.inv(self._prior + self._signal + (turn * (self._spread @ tau)) @ turn.T)
        pull = (weighted @ self._genes).T @ turn.T
        pull[:, :n_known] += _KNOWN_PRECISION * self._known
        return pull @ self._covariance[:, n_known:]

    def accept(self, hidden: Array) -> None:
        """Take these hidden factors, and update tau."""
        old_turn = self._turn
        self._look_along(np.column_stack([self._known, hidden]))
        change = (self._turn.T @ self._moments @ old_turn).astype(np.float32)
        loadings = change @ self._loadings
        explained = np.einsum("kp,kp->p", loadings, 2 * self._cross - loadings)
        uncertainty = (change**2).sum(axis=0) @ self._spread
        misfit = self._squares * np.maximum(1 - explained, 0) + uncertainty + _ENTRY_VARIANCE * len(hidden)
        self.tau = (_TAU_SHAPE + len(hidden) / 2) / (_TAU_RATE + misfit / 2)

    def stands_out(self, hidden: Array) -> bool:
        """Whether the factors explain more along some axis than the 4N that white noise can offer them."""
        signal = self._signal[-hidden.shape[1] :, -hidden.shape[1] :]
        return bool(np.linalg.eigvals(signal @ (hidden.T @ hidden)).real.max() > 4 * len(hidden))


def _peer(study: Study, k: int, given_x: bool, iterations: int, tolerance: float) -> Factors:
    start = principal_components(study, k, given_x)[1]
    if start.shape[1] == 0:
        return direct_factors(start, k)
    if study.sum_squares().max() > _LARGEST_SUM_SQUARES:
        raise FitError("the values are too large for PEER, whose priors suit a log scale")
    known = np.column_stack([study.tested, study.covariates]) if given_x else study.covariates
    posterior = _Posterior(study, (known - known.mean(axis=0)) / known.std(axis=0, ddof=1), start)
    hidden, progress = _sweep(posterior, start, iterations, tolerance)

    factors = hidden[:, _supported(hidden)[0]]
    n_supported = factors.shape[1]
    if n_supported < start.shape[1]:
        # A collapsed factor runs a power iteration on the weighted residuals until rounding swamps it.
        # Its direction depends on when that stops, so we put those residuals' components in its place.
        explained = orthonormalise(np.column_stack([study.basis if given_x else study.null_basis, factors]))[
            0
        ]
        surplus = components_of(weighted_gram(study, posterior.tau), start.shape[1] - n_supported, explained)
        factors = np.column_stack([factors, surplus[1]])
    n_factors = factors.shape[1]
    return Factors(factors, replace(progress, dropped=k - n_factors, collapsed=n_factors - n_supported))


def _sweep(posterior: _Posterior, hidden: Array, iterations: int, tolerance: float) -> tuple[Array, Progress]:
    """Sweep until the span of the supported factors stands still.

    Where the K-th factor is hardly stronger than the next, plain sweeps turn the span very slowly. Nesterov's
    momentum, applied to that turning alone and reset whenever it overshoots, cuts their number severalfold.
    """
    ahead, lengths, run, still = hidden, _lengths(hidden), 0, 0
    for sweeps in range(1, iterations + 1):
        before, hidden = hidden, posterior.propose()
        supported, span = _supported(ahead)
        lengths_before, lengths = lengths, _lengths(hidden)
        per_length = supported / np.maximum(lengths, _COLLAPSED_LENGTH)
        step, velocity = residualise(hidden, span), residualise(hidden - before, span) * supported
        downhill = np.vdot(step * per_length, velocity * per_length) > 0
        run = run + 1 if downhill and sweeps > _PLAIN_SWEEPS else 0
        ahead = hidden + run / (run + 3) * velocity
        posterior.accept(ahead)

        # The first sweeps shrink every weak factor, and some then grow back.
        reviving = ~supported & (lengths > 1e-5) & (lengths > 1.02 * lengths_before)
        moving = (_lengths(velocity) * per_length).max() >= tolerance or reviving.any()
        still = 0 if moving else still + 1
        if still >= _STILL_SWEEPS and sweeps >= _FEWEST_SWEEPS:
            return hidden, Progress(sweeps, True)
        if tolerance and sweeps == _SWEEPS_ON_NOISE and not posterior.stands_out(hidden):
            note = "No factor stands out from the noise, so PEER did not wait for their directions to settle."
            return hidden, Progress(sweeps, False, notes=(note,))
    return hidden, Progress(iterations, False)


def _lengths(columns: Array) -> Array:
    return np.sqrt(np.vecdot(columns.T, columns.T))


def _supported(hidden: Array) -> tuple[Array, Array]:
    """A mask of the factors that have not collapsed, to nothing or onto others, and a basis of their span."""
    packed, order, reflections, *_ = lapack.dgeqp3(hidden)
    count = np.count_nonzero(np.abs(packed.diagonal()) > _COLLAPSED_LENGTH)
    return order.argsort() < count, lapack.dorgqr(packed, reflections)[0][:, :count]
