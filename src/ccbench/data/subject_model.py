"""A linear model of repeated samples, and the variants of it that `repeats` chooses between."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.linalg

from ccbench.data.correlation import (
    MockTests,
    centred_basis,
    noisy_residuals,
    span,
)
from ccbench.stats.linalg import RANK_TOLERANCE, Array, column_sum_squares, residualise


@dataclass(frozen=True)
class SubjectModel:
    """The whitening mixes only rows of one subject."""

    whitening: Array
    covariates: Array
    x: Array
    subjects: Array
    by_subject: bool = False  # whether only the subjects' own estimates of the effect give its error

    @cached_property
    def null_basis(self) -> Array:
        return centred_basis(self.whitening @ self.covariates, self.whitening.sum(axis=1))

    @cached_property
    def adjusted(self) -> Array:
        """x, whitened and less the covariates. A gene's estimate is its product with this."""
        return residualise(self.whitening @ (self.x - self.x.mean(axis=0)), self.null_basis)

    @cached_property
    def basis(self) -> Array:
        lengths = np.linalg.norm(self.whitening @ (self.x - self.x.mean(axis=0)), axis=0)
        return np.hstack([self.null_basis, span(self.adjusted / np.maximum(lengths, 1e-300))])

    @property
    def estimable(self) -> bool:
        return self.basis.shape[1] == self.null_basis.shape[1] + self.x.shape[1] < len(self.x)

    @cached_property
    def shares(self) -> Array:
        """A single tested column at unit length, split into a column for each subject."""
        return indicators(self.subjects) * self.adjusted / np.linalg.norm(self.adjusted)

    @cached_property
    def error(self) -> Array:
        """An orthonormal basis of the residuals that the test uses."""
        if not self.by_subject:
            return np.linalg.qr(self.basis, mode="complete")[0][:, self.basis.shape[1] :]
        lengths = np.linalg.norm(self.shares, axis=0)
        own = self.shares[:, lengths > RANK_TOLERANCE] / lengths[lengths > RANK_TOLERANCE]
        # What is left of a direction that lies mostly in the design is no longer the subjects' own.
        return span(residualise(own, self.basis), np.sqrt(0.5))

    def _with_variance(self, columns: Array, variance: float) -> SubjectModel:
        """Whiten for a random effect too. `columns` has one for each subject, and is whitened."""
        sizes = np.maximum(column_sum_squares(columns), 1e-300)
        cuts = (1 - 1 / np.sqrt(1 + sizes * variance)) / sizes
        return replace(self, whitening=self.whitening - (columns * cuts) @ (columns.T @ self.whitening))

    def correlated(self, correlation: float) -> SubjectModel:
        """With a subject effect. The variance within subjects stays 1, as it is under blocks."""
        return self._with_variance(
            self.whitening @ indicators(self.subjects), correlation / (1 - correlation)
        )

    def damped(self, strength: float) -> SubjectModel:
        """With effects of x that vary between subjects, so that those who tell most have less weight."""
        return self._with_variance(self.shares, strength / np.sum(column_sum_squares(self.shares) ** 2))

    def rounder(self, values: Array) -> SubjectModel:
        """With variance added along the mix of the tested columns in which subjects differ most."""
        residuals = noisy_residuals(self.whitening @ values, self.basis)
        residuals /= np.sqrt(column_sum_squares(residuals))
        tested = self.basis[:, self.null_basis.shape[1] :]
        same = self.subjects[:, None] == self.subjects
        observed, expected = (
            tested.T @ (same * (columns @ columns.T)) @ tested for columns in (residuals, self.error)
        )
        ratios, mixes = scipy.linalg.eigh(observed, expected + RANK_TOLERANCE * np.eye(len(expected)))
        shares = indicators(self.subjects) * (tested @ mixes[:, -1:])
        sizes = column_sum_squares(shares)
        excess = ratios[-1] / max(ratios[:-1].mean(), ratios[-1] / 100) - 1
        return self._with_variance(shares, excess * sizes.sum() / np.sum(sizes**2))

    def mock_tests(self, values: Array, contrasts: list[Array]) -> MockTests:
        """Those of the worst contrast."""
        residuals = self.error.T @ noisy_residuals(self.whitening @ values, self.basis)
        dual = np.linalg.pinv(self.adjusted).T
        tests = (MockTests(residuals, self.error, dual @ rows.T, self.subjects) for rows in contrasts)
        return max(tests, key=lambda each: each.inflation)

    def all_covariates(self) -> Array:
        """With columns that take up what is neither design nor error, so that any method leaves it out."""
        if not self.by_subject:
            return self.covariates
        used = np.hstack([self.basis, self.error])
        rest = np.linalg.qr(used, mode="complete")[0][:, used.shape[1] :]
        return np.hstack([self.covariates, np.linalg.solve(self.whitening, rest)])


def indicators(groups: Array) -> Array:
    return np.eye(groups.max() + 1)[groups]
