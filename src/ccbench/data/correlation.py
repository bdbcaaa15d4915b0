"""What the genes together say about dependence between a subject's samples."""

import numpy as np

from ccbench.stats.linalg import RANK_TOLERANCE, Array, column_sum_squares, orthonormalise, residualise
from ccbench.stats.regression import f_from_pvalues

MOCK_P = 0.01
_MOCK_TESTS = 40
_ROTATIONS = 9
_MOST_GENES = 5000
_TRIM = 0.15  # of the genes at each end, as in limma
_GRID = 200


def some_genes(values: Array, missing: Array | None, most: int = _MOST_GENES) -> Array:
    """An even sample of the genes, preferring complete ones: filled values know nothing of subjects."""
    holes = np.zeros(values.shape[1]) if missing is None else missing.sum(axis=0)
    genes = np.flatnonzero(holes <= np.quantile(holes, 0.25))
    return values[:, genes[:: -(-genes.size // most)]]


def centred_basis(columns: Array, intercept: Array | None = None) -> Array:
    """An orthonormal basis of the intercept, which whitening may have changed, and the columns."""
    intercept = np.ones(len(columns)) if intercept is None else intercept
    centred = residualise(columns, intercept[:, None] / np.linalg.norm(intercept))
    varying = np.linalg.norm(centred, axis=0) > 1e-12 * np.linalg.norm(columns, axis=0)
    return orthonormalise(np.column_stack([intercept, centred[:, varying]]))[0]


def noisy_residuals(values: Array, basis: Array) -> Array:
    """The residuals of the genes that have any."""
    residuals = residualise(values, basis)
    return residuals[:, column_sum_squares(residuals) > 1e-20 * column_sum_squares(values)]


def consensus_correlation(values: Array, basis: Array, members: Array) -> float:
    """The correlation within groups, as limma's duplicateCorrelation defines it; 0 if the design hides it.

    `members` has an indicator of each group, and `basis` spans the design. Each gene's estimate is by REML,
    and the consensus is their trimmed mean on Fisher's scale.
    """
    residuals, beyond = noisy_residuals(values, basis), residualise(members, basis)
    eigenvalues, vectors = np.linalg.eigh(beyond.T @ beyond)
    seen = eigenvalues > RANK_TOLERANCE
    eigenvalues, df = eigenvalues[seen], len(values) - basis.shape[1]
    rest_df = df - eigenvalues.size
    if not (residuals.size and seen.any()) or (rest_df == 0 and np.ptp(eigenvalues) < RANK_TOLERANCE):
        return 0.0
    between = (vectors[:, seen].T @ (members.T @ residuals)) ** 2 / eigenvalues[:, None]
    within = np.maximum(column_sum_squares(residuals) - between.sum(axis=0), 0)
    lowest = 1 / (1 - max(np.count_nonzero(members, axis=0).max(), eigenvalues.max(), 2)) + 0.01
    grid = np.linspace(np.arctanh(lowest), np.arctanh(0.99), _GRID)
    correlations = np.tanh(grid)[:, None]
    variances = 1 - correlations + correlations * eigenvalues
    deviance = df * np.log((1 / variances) @ between + within / (1 - correlations))
    deviance += np.log(variances).sum(axis=1, keepdims=True) + rest_df * np.log(1 - correlations)
    own = np.sort(grid[deviance.argmin(axis=0)])
    cut = int(_TRIM * own.size)
    return float(np.tanh(own[cut : own.size - cut].mean()))


def span(columns: Array, shortest: float = RANK_TOLERANCE) -> Array:
    """An orthonormal basis of the directions in which the columns are longer than `shortest`."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > shortest]


class MockTests:
    """How often a test would call genes that differ only by chance, as a multiple of the nominal rate.

    A mock test flips the tested `direction` in a random half of the subjects. It then has no effect to find,
    but meets the same differences between subjects as the real test does. `error` is an orthonormal basis of
    the residuals that the test uses, and `residuals` are the genes' coordinates on it.
    """

    def __init__(self, residuals: Array, error: Array, direction: Array, subjects: Array) -> None:
        self._residuals, self._totals = residuals, column_sum_squares(residuals)
        direction = orthonormalise(direction)[0]
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (_MOCK_TESTS, subjects.max() + 1))
        mocks = (span(error.T @ (each[subjects, None] * direction)) for each in signs)
        self._mocks = [mock for mock in mocks if 0 < mock.shape[1] < len(mock) and residuals.size]
        rates = self._rates(self._mocks)
        self.inflation = float(rates.mean())
        self.least = self.inflation - 2 * rates.std() / np.sqrt(rates.size)  # were the genes independent

    def _rates(self, mocks: list[Array]) -> Array:
        calls = []
        for mock in mocks:
            width, df = mock.shape[1], len(mock) - mock.shape[1]
            explained = column_sum_squares(mock.T @ self._residuals)
            critical = f_from_pvalues(MOCK_P, width, df)
            calls.append(explained / width > critical * (self._totals - explained) / df)
        return np.mean(calls, axis=0) / MOCK_P if calls else np.ones(1)

    def beyond_chance(self) -> float:
        """The inflation over the most that chance gives. Where genes move together, that is far above 1."""
        rng, frame = np.random.default_rng(0), np.linalg.qr(np.hstack(self._mocks))[0]
        turns = (np.linalg.qr(rng.normal(size=frame.shape))[0] for _ in range(_ROTATIONS))
        chance = (self._rates([turn @ (frame.T @ mock) for mock in self._mocks]).mean() for turn in turns)
        return float(self.inflation / max(1, *chance))
