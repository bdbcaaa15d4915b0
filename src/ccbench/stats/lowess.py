"""Cleveland's robust local regression, as voom asks R for it."""

import numpy as np

from ccbench.stats.linalg import Array

_ROBUST_PASSES = 3
_SKIP = 0.01  # of the range of x: points nearer than this to a fitted one are interpolated


def lowess(x: Array, y: Array) -> tuple[Array, Array]:
    """The corners of the fitted curve, which is straight between them. Each fit takes the nearest half."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    extent, count = x[-1] - x[0], max(x.size // 2, 2)
    corners = [x[0]]
    while corners[-1] < x[-1]:
        within, following = x.searchsorted([corners[-1] + _SKIP * extent, corners[-1]], "right")
        corners.append(x[max(within - 1, following)])
    at = np.array(corners)
    first = ((x[:-count] + x[count:]) / 2).searchsorted(at)
    reach = np.maximum(np.maximum(at - x[first], x[first + count - 1] - at), 1e-12)
    nearness = np.zeros((at.size, x.size))
    for row, point, radius in zip(nearness, at, reach, strict=True):
        window = slice(*x.searchsorted([point - radius, point + radius]))
        distance = np.abs(x[window] - point) / radius
        inside = 1 - distance * distance * distance
        row[window] = inside * inside * inside

    centre = x.mean()
    shifted = x - centre
    terms = np.array([np.ones(x.size), shifted, shifted**2, y, shifted * y])
    curve, trust = np.interp(at, x, y), np.ones(x.size)
    for _ in range(1 + _ROBUST_PASSES):
        sums = (terms * trust) @ nearness.T
        fitted = sums[0] > 0
        mean_x, squares, mean_y, products = sums[1:, fitted] / sums[0, fitted]
        spread = squares - mean_x**2
        slope = (products - mean_x * mean_y) / np.where(spread > (1e-3 * extent) ** 2, spread, np.inf)
        curve[fitted] = mean_y + slope * (at[fitted] - centre - mean_x)
        misfit = np.abs(y - np.interp(x, at, curve))
        limit = 6 * np.median(misfit)
        if limit <= 1e-7 * misfit.mean():
            break
        trust = np.maximum(1 - (misfit / limit) ** 2, 0) ** 2
    return at, curve
