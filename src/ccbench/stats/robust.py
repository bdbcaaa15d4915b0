"""Estimates that a minority of outlying genes does not move."""

import numpy as np

from ccbench.stats.linalg import Array

_HUBER_CORNER = 1.345


def mad(values: Array) -> float:
    """The median absolute deviation, scaled to estimate a normal standard deviation."""
    return 1.4826 * float(np.median(np.abs(values - np.median(values))))


def huber(predictors: Array, response: Array, iterations: int, scale: Array | None = None) -> Array:
    """Huber's regression of `response` on the rows of `predictors`, with no intercept.

    `scale` is each observation's noise level; without it, one is estimated from each round's residuals.
    """
    coefficients = np.linalg.solve(predictors @ predictors.T, predictors @ response)
    residual = response - coefficients @ predictors
    for _ in range(iterations):
        size = np.abs(residual)
        corner = _HUBER_CORNER * (np.median(size) / 0.6745 if scale is None else scale)
        if not np.all(corner > 0):
            break
        weighted = predictors * (corner / np.maximum(size, corner))
        coefficients = np.linalg.solve(weighted @ predictors.T, weighted @ response)
        previous, residual = residual, response - coefficients @ predictors
        if np.linalg.norm(residual - previous) <= 1e-4 * np.linalg.norm(previous):
            break
    return coefficients
