"""How a cell's replicates are cut into blocks, and what a job asks of a cluster."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from ccbench.methods.call import Call
from ccbench.methods.registry import lookup
from ccbench.scoring.entrants import ENTRANTS

# A Gram is the time of Y @ Y.T. It is taken as 60 ms at 375 x 13,120, which allows for a slow node.
_SIMULATION_GRAMS, _PERMUTATION_GRAMS = 10, 45
_SECONDS_PER_OPERATION = 0.06 / (375**2 * 13120)
_FEWEST_SAMPLES_COSTED = 375  # with fewer, passes over the matrix cost more than its Gram
_LEAST_SECONDS_PER_GRAM = 0.004  # on a small matrix, an iteration's overhead outweighs its algebra
_SECONDS_PER_FIT = 0.02
_BASE_MB = 450
_PLUGIN_MB, _PLUGIN_COPIES = 500, 20  # unknown, so generous: R holds copies of its own


class Resources(NamedTuple):
    mem_mb: int = 1000
    minutes: int = 15


def block_size(samples: int, genes: int) -> int:
    """Replicates per block: 25 at the paper's size. It names cache files, so only the size may decide it."""
    return min(max(round(25 * 375 * 13120 / (samples * genes)), 1), 250)


def fit_seconds(samples: int, genes: int, calls: Sequence[Call]) -> float:
    """A ceiling on the time to draw one dataset and fit these to it."""
    operations = max(samples, _FEWEST_SAMPLES_COSTED) * samples * (genes + 5 * samples)
    gram, grams = operations * _SECONDS_PER_OPERATION, sum(map(_grams, calls))
    return (
        (_SIMULATION_GRAMS + grams) * gram + grams * _LEAST_SECONDS_PER_GRAM + len(calls) * _SECONDS_PER_FIT
    )


def job_minutes(seconds: float) -> int:
    return 5 + ceil(2 * seconds / 60)


def fit_resources(samples: int, genes: int, replicates: int, calls: Sequence[Call]) -> Resources:
    methods = {call.method for call in calls}
    plugins = bool(methods - ENTRANTS.keys())
    # The dataset, its background and a fit's workspace; then products that each further method may cache.
    copies = 6 + min(len(methods) / 2, 5) + plugins * _PLUGIN_COPIES
    megabytes = matrix_megabytes(samples, genes, copies) + plugins * _PLUGIN_MB
    return Resources(megabytes, job_minutes(replicates * fit_seconds(samples, genes, calls)))


def matrix_megabytes(samples: int, genes: int, copies: float) -> int:
    return _BASE_MB + ceil(8 * samples * (copies * genes + 12 * samples) / 1e6)


def _grams(call: Call) -> float:
    method = ENTRANTS.get(call.method) or lookup(call.method)
    if not method.uses_k:
        return method.cost
    width = max(1, call.k / 10) if isinstance(call.k, int) else 4
    return method.cost * width + _PERMUTATION_GRAMS * (call.k == "permutation")
