"""Finding a number that stands for "missing" among measurements."""

import re

import numpy as np

from ccbench.stats.linalg import Array

_CODE = re.compile(r"-?9+(\.9+)?|-?9+[78]|-?(77+|88+)|-[178]")
_MOST_CODES = 3  # surveys have one each for refused, unknown and not asked
_CONTINUOUS = 20  # distinct values; with fewer, a wide gap may be a step of a dose series


def looks_like_code(value: float) -> bool:
    return _CODE.fullmatch(f"{value:.7g}") is not None


def find_spike(values: Array, apart: float = 1) -> float | None:
    """The lowest or highest value, if it stands apart from the rest as a code would. NaN is ignored.

    The gap must pass the range of the rest. Among many values, the share `apart` of that range is enough for
    one that repeats, unless it is at the top, where skewed data have gaps of their own.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for ordered, repeats in ((distinct, counts), (distinct[::-1], counts[::-1])):
        for size in range(1, min(_MOST_CODES, len(distinct) - 2) + 1):
            ends, rest = ordered[:size], ordered[size:]
            gap, spread = abs(rest[0] - ends[-1]), abs(rest[-1] - rest[0])
            is_code = all(map(looks_like_code, ends))
            is_heap = size == 1 and repeats[0] > 2 and len(rest) >= _CONTINUOUS
            only_negatives = ends.max() < -1 and rest.min() >= 0 and gap > 2 * abs(rest[1] - rest[0])
            needed = spread * (apart if is_heap and (is_code or ends[0] < rest[0]) else 1)
            if (is_code and only_negatives) or ((is_code or is_heap) and gap > needed):
                return float(ends[0])
    return None
