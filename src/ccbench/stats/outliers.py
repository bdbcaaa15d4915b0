"""Regression with a sparse set of outliers, by iterated hard thresholding (IPOD; She and Owen 2011)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ccbench.stats.linalg import Array, column_sum_squares
from ccbench.stats.robust import huber

_STEPS_PER_UNIT = 10  # thresholds are multiples of 0.1
_EVERY_STEP_BELOW = 1000  # from a threshold of 100 up, which no noise reaches, the path falls by tenths
_PLAIN_ITERATIONS = 200
_MOST_ITERATIONS = 220
_BATCH_CELLS = 30_000  # thresholds x observations; this many stay in cache
_MOST_AT_ONCE = 128


class _Solution(NamedTuple):
    threshold: float
    shift: Array  # the residuals that were last thresholded are `residual + shift @ basis`
    n_outliers: int
    sum_squares: float


class _Thresholder:
    """Solves for a run of thresholds together, touching only the observations that could pass them.

    A shift of length at most `radius` moves a residual by at most `radius` times the root of its leverage.
    That bounds each observation's reach, and they are held in order of it.
    """

    def __init__(self, basis: Array, residual: Array, start: Array) -> None:
        leverage = column_sum_squares(basis)
        self.noise = np.sqrt(np.maximum(1 - leverage, 1e-12))
        self._table = np.column_stack([residual, self.noise, np.sqrt(leverage), basis.T])
        self._total = residual @ residual
        self._start = start
        self._sort(np.linalg.norm(start))

    def _sort(self, length: float | np.floating) -> None:
        self._radius = 1.25 * length
        residual, noise, pull = self._table[:, :3].T
        reach = (np.abs(residual) + self._radius * pull) / noise
        order = np.argsort(-reach)
        self._table = np.asfortranarray(self._table[order])
        self._minus_reach = np.append(-reach[order], 0)

    def path(self, step: int) -> Iterator[_Solution]:
        """The solutions from this step down to 0, leaping over thresholds at which nothing changes."""
        while step >= 0:
            steps = np.arange(step, -1, -1)[: _MOST_AT_ONCE if step <= _EVERY_STEP_BELOW else 1]
            cells = self._within_reach(steps / _STEPS_PER_UNIT) * np.arange(1, steps.size + 1)
            steps = steps[: max(1, np.count_nonzero(cells <= _BATCH_CELLS))]
            solutions, holds_down_to = self._solve(steps / _STEPS_PER_UNIT)
            yield from solutions
            following = steps[-1] - 1 if step <= _EVERY_STEP_BELOW else step * 9 // 10
            step = min(int(following), int(holds_down_to * _STEPS_PER_UNIT))

    def _within_reach(self, thresholds: Array) -> Array:
        # Looking a little further than needed is what lets the path leap.
        return np.searchsorted(self._minus_reach, -0.9 * thresholds)

    def _solve(self, thresholds: Array) -> tuple[list[_Solution], float]:
        """The solutions for descending thresholds, and how far down the last one holds."""
        size, count = self._within_reach(thresholds)[-1], thresholds.size
        residual, noise, basis = self._table[:size, 0], self._table[:size, 1], self._table[:size, 3:]
        holds_down_to, solutions = -self._minus_reach[size], {}
        active, limits = np.arange(count), thresholds[:, None] * noise
        shifts, outliers = np.tile(self._start, (count, 1)), np.zeros((count, size))
        for iteration in range(_MOST_ITERATIONS):
            current = shifts @ basis.T
            current += residual
            sizes = np.abs(current)
            passed = sizes > limits
            if active[-1] == count - 1:
                holds_down_to = (sizes[-1] / noise * ~passed[-1]).max(initial=holds_down_to)
            current *= passed
            outliers -= current
            moving = np.abs(outliers, out=outliers).max(axis=1, initial=0) >= 1e-4
            outliers, used, shifts = current, shifts, current @ basis
            if (
                iteration >= _PLAIN_ITERATIONS
            ):  # outliers of high leverage crawl, so go straight to their limit
                for row in np.flatnonzero(moving):
                    rows = basis[passed[row]]
                    inliers = np.eye(basis.shape[1]) - rows.T @ rows
                    shifts[row] = np.linalg.lstsq(inliers, residual[passed[row]] @ rows, rcond=1e-8)[0]
            squares = np.vecdot(shifts, shifts)
            if (longest := np.sqrt((squares * moving).max())) > self._radius:
                self._sort(longest)
                return self._solve(thresholds)
            moving &= iteration < _MOST_ITERATIONS - 1
            if moving.all():
                continue
            for row in np.flatnonzero(~moving):
                found = outliers[row]
                sum_squares = self._total + found @ (found - 2 * residual) - squares[row]
                n_outliers = int(np.count_nonzero(np.abs(found) > 1e-5))
                solutions[int(active[row])] = _Solution(
                    thresholds[active[row]], used[row], n_outliers, sum_squares
                )
            if not moving.any():
                break
            active, limits, shifts, outliers = (each[moving] for each in (active, limits, shifts, outliers))
        return [solutions[index] for index in range(count)], holds_down_to


def find_outliers(basis: Array, response: Array) -> tuple[Array, Array]:
    """Regress `response` on the orthonormal rows of `basis`; return the residuals and a mask of outliers.

    The threshold is lowered until half of the observations pass it, and chosen by BIC.
    """
    least_squares = basis @ response
    residual = response - least_squares @ basis
    thresholder = _Thresholder(basis, residual, least_squares - huber(basis, response, 20))
    df = response.size - len(basis)
    step = int(np.round(np.abs(residual / thresholder.noise).max() + 1)) * _STEPS_PER_UNIT
    best, last_variance = (np.inf, 0, np.inf, np.zeros(len(basis))), np.inf
    for solution in thresholder.path(step):
        if solution.n_outliers > response.size / 2 or solution.n_outliers >= df or solution.sum_squares <= 0:
            break
        variance = solution.sum_squares / (df - solution.n_outliers)
        bic = df * np.log(solution.sum_squares / df) + (np.log(df) + 1) * (solution.n_outliers + 1)
        if abs(variance - last_variance) > 1e-3 and (bic, solution.n_outliers) < best[:2]:
            best = bic, solution.n_outliers, solution.threshold, solution.shift
        last_variance = variance
    residual += best[3] @ basis
    return residual, np.abs(residual) > best[2] * thresholder.noise
