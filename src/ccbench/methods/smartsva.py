"""SmartSVA: reweighted SVA with a gentler first round and a stopping rule."""

from collections import deque

import numpy as np

from ccbench.methods.options import Iterations, Level, Tolerance
from ccbench.methods.sva import reweight
from ccbench.stats.linalg import Array
from ccbench.study import Factors, Study


def smartsva(
    study: Study, k: int, *, iterations: Iterations = 100, alpha: Level = 0.25, tolerance: Tolerance = 1e-3
) -> Factors:
    """Stop once two rounds' weights have a Spearman correlation within `tolerance` of 1."""
    ranks: deque[Array] = deque(maxlen=2)

    def settled(weights: Array) -> bool:
        ranks.append(_centred_ranks(weights))
        least = (1 - tolerance) * np.linalg.norm(ranks[0]) * np.linalg.norm(ranks[-1])
        return len(ranks) == 2 and bool(ranks[0] @ ranks[1] >= least)

    return reweight(study, k, iterations, settled, alpha)


def _centred_ranks(values: Array) -> Array:
    """Ties share their average rank. scipy.stats has this, but takes longer to import than a fit does."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes + values.size) / 2)[group]
