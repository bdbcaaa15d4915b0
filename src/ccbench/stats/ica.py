"""Independent components of whitened data."""

from collections import deque

import numpy as np

from ccbench.stats.linalg import Array

_MEMORY = 7
_LEAST_CURVATURE = 0.02  # two nearly Gaussian components have almost none
_LONGEST_STEP = 0.3  # radians


def unmix(white: Array, start: Array, iterations: int, tolerance: float) -> tuple[Array, int]:
    """The rotation that makes the rows of `white` most independent, and the iterations that it took.

    It solves FastICA's equations for the log cosh contrast, from the rotation nearest to `start`. FastICA's
    own steps overshoot for ever among nearly Gaussian components, so here they only precondition L-BFGS,
    as in Picard-O. Double precision keeps rounding from deciding which optimum is reached.
    """
    left, _, right = np.linalg.svd(start)
    rotation, identity = left @ right, np.eye(len(white))
    history: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    previous, distance = None, 0.0
    for rounds in range(1, iterations + 1):
        gradient, curvature, signs = _derivatives(white, rotation)
        # 1 - cos of FastICA's own step. It is small beside a saddle point too, but there it grows.
        before, distance = distance, np.sum((gradient / curvature) ** 2, axis=1).max() / 2
        if distance <= min(tolerance, before):
            return rotation, rounds
        if previous is not None:
            step, change = previous[0], gradient - previous[1]
            if np.vdot(step, change) > 0 and (signs == previous[2]).all():
                history.append((step, change))
            else:
                history.clear()
        step = -_quasi_newton(gradient, curvature, history)
        step /= max(1, np.linalg.norm(step, axis=1).max() / _LONGEST_STEP)
        rotation = np.linalg.solve(identity - step / 2, (identity + step / 2) @ rotation)  # still a rotation
        previous = step, gradient, signs
    return rotation, iterations


def _derivatives(white: Array, rotation: Array) -> tuple[Array, Array, Array]:
    """By the angle between each pair of components; and a sign for each, +1 if its tails are heavy."""
    scores = 2 * rotation @ white
    with np.errstate(over="ignore"):  # tanh by way of exp, in half the time
        np.exp(scores, out=scores)
    scores += 1
    np.subtract(1, np.divide(2, scores, out=scores), out=scores)
    products = scores @ white.T @ rotation.T / white.shape[1]
    excess = 1 - np.vecdot(scores, scores) / white.shape[1] - products.diagonal()
    signs, sizes = np.sign(excess), np.abs(excess)
    products *= signs[:, None]
    return products - products.T, np.maximum(sizes + sizes[:, None], _LEAST_CURVATURE), signs


def _quasi_newton(gradient: Array, curvature: Array, history: deque[tuple[Array, Array]]) -> Array:
    """L-BFGS's two loops. SciPy's cannot take a preconditioner, or follow a rotation."""
    direction, shares = gradient, []
    for step, change in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, change))
        direction = direction - shares[-1] * change
    direction = direction / curvature
    for step, change in history:
        direction += (shares.pop() - np.vdot(change, direction) / np.vdot(step, change)) * step
    return direction
