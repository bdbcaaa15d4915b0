"""Keep only the factors that track a known confounder."""

from dataclasses import replace

import numpy as np

from ccbench.errors import FitError
from ccbench.stats.linalg import Array, column_sum_squares, orthonormalise
from ccbench.stats.regression import f_pvalues
from ccbench.study import Factors, Study


def select(study: Study, factors: Factors, level: float) -> Factors:
    """Keep a factor if its smallest p for a confounder is below both `level` and its p for x."""
    best = np.min([_association(factors.values, block) for block in study.confounders], axis=0)
    kept = (best < level) & (best < _association(factors.values, study.tested))
    progress = replace(factors.progress, dropped=factors.progress.dropped + int(np.count_nonzero(~kept)))
    if kept.size and not kept.any():
        note = "No factor tracks a known confounder more closely than x, so none was used."
        progress = replace(progress, notes=(*progress.notes, note))
    return Factors(factors.values[:, kept], progress)


def _association(factors: Array, block: Array) -> Array:
    """Each factor's p in an F test against the columns of `block` alone."""
    basis = orthonormalise((block - block.mean(axis=0))[:, np.ptp(block, axis=0) > 0])[0]
    rank, df = basis.shape[1], len(block) - basis.shape[1] - 1
    if rank == 0 or df < 1:
        raise FitError("a known confounder is constant, or has a level for every sample")
    centred = factors - factors.mean(axis=0)
    explained = column_sum_squares(basis.T @ centred) / column_sum_squares(centred)
    return f_pvalues(explained / np.maximum(1 - explained, 1e-15) * df / rank, rank, df)
