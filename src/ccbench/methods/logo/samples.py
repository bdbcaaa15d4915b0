"""What the residuals of single samples say about the noise in a contrast of them."""

import numpy as np

from ccbench.methods.logo.regression import HeldOut, times_lower
from ccbench.methods.logo.rotation import Rotation
from ccbench.stats.linalg import Array, column_sum_squares


class SampleResiduals:
    """Each value's error when predicted from the other samples, by a rule learnt on the other genes."""

    def __init__(self, rotation: Rotation, fit: HeldOut) -> None:
        self._seen = rotation.room > 1e-6  # a sample that the design fits exactly shows no noise
        predictor, precision, reach = (part[self._seen] for part in _sample_precision(rotation, fit))
        predictor /= np.sqrt(precision[:, None], dtype=np.float32)
        self._squares = predictor @ rotation.residual
        self._squares *= self._squares
        to_held_out = 1 / ((1 - fit.leverage) ** 2 * fit.noise)

        # Samples' variances are inverse to their precisions, on the scale that explains those errors.
        total = np.mean(precision.astype(np.float32) @ self._squares * to_held_out)
        relative = rotation.room[self._seen] / precision
        self.typical_variance = float(total / reach.sum())
        self.variances = np.full(len(self._seen), self.typical_variance)
        self.variances[self._seen] = relative * total / (relative @ reach)

        mean_square = self._squares.mean(axis=0)
        self._squares /= mean_square
        self._plain = mean_square * (to_held_out / np.mean(mean_square * to_held_out)).astype(np.float32)

        count = len(precision)
        fourth_moment = column_sum_squares(self._squares).mean(dtype=np.float64) / count
        self._kurtosis = max(fourth_moment * (count + 2) / count - 3, 0)

    def shares(self, contrast: Array) -> Array:
        """The share of a contrast's variance that comes from each sample."""
        shares = self.variances * np.sum(contrast**2, axis=1)
        return shares / shares.sum()

    def variance_factors(self, shares: Array) -> Array:
        """Three rival factors, by genes, for a gene's variance: none, its residuals', and a sandwich."""
        sandwich = shares[self._seen].astype(np.float32) @ self._squares + float(shares[~self._seen].sum())
        return np.stack([np.ones_like(sandwich), self._plain, self._plain * sandwich])

    def excess_kurtosis(self, shares: Array) -> float:
        """How much heavier a contrast's tails are than a random direction's, as it rests on few samples."""
        return self._kurtosis * max(shares @ shares - 3 / (len(shares) + 2), 0)


def _sample_precision(rotation: Rotation, fit: HeldOut) -> tuple[Array, Array, Array]:
    """The samples' precision matrix, as a map from the residual axes; its diagonal; and its square's."""
    basis = rotation.residual_basis
    predictor = times_lower(basis.copy("F"), fit.whitener, transposed=True)
    precision = column_sum_squares(predictor.T).astype(np.float64)
    predictor = times_lower(predictor, fit.whitener)
    reach = column_sum_squares(predictor.T).astype(np.float64)
    if basis.shape[1] < rotation.df:  # on the axes that were left out, only the ridge acts
        left_out = np.maximum(rotation.room - column_sum_squares(basis.T), 0)
        precision, reach = precision + left_out / fit.ridge, reach + left_out / fit.ridge**2
    return predictor, precision, reach
