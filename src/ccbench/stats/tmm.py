"""edgeR's scale factors: the trimmed mean of M-values (Robinson and Oshlack 2010)."""

import numpy as np

from ccbench.stats.linalg import Array


def tmm_factors(counts: Array) -> Array:
    """A multiplier for each sample's total, from samples x genes. The multipliers' product is 1."""
    seen = counts.any(axis=0)
    counts = counts if seen.all() else counts[:, seen]
    totals = counts.sum(axis=1)
    quartiles = np.quantile(counts, 0.75, axis=1) / totals
    if np.median(quartiles) > 0:
        reference = np.abs(quartiles - quartiles.mean()).argmin()
    else:
        reference = np.sqrt(counts).sum(axis=1).argmax()
    theirs = counts[reference] / totals[reference]
    logs = np.array(
        [
            _trimmed_mean(row / total, theirs, total, totals[reference])
            for row, total in zip(counts, totals, strict=True)
        ]
    )
    return 2 ** (logs - logs.mean())


def _trimmed_mean(own: Array, theirs: Array, own_total: float, their_total: float) -> float:
    both = (own > 0) & (theirs > 0)
    own, theirs = own[both], theirs[both]
    # Rounding decides which ratios tie, so these keep the original's form.
    ratio, level = np.log2(own / theirs), np.log2(own) + np.log2(theirs)
    if np.abs(ratio).max(initial=0) < 1e-6:
        return 0.0
    kept = np.flatnonzero(_middle(ratio, 0.3) & _middle(level, 0.05))
    weights = 1 / ((1 / own[kept] - 1) / own_total + (1 / theirs[kept] - 1) / their_total)
    return float(weights @ ratio[kept] / weights.sum()) if kept.size else 0.0


def _middle(values: Array, trim: float) -> Array:
    """A mask of what trimming each end leaves. Tied values go by their mean rank."""
    ordered, cut = np.sort(values), int(trim * values.size)
    ends = ordered[[cut, -1 - cut]]
    low_rank, high_rank = (ordered.searchsorted(ends, "left") + ordered.searchsorted(ends, "right") + 1) / 2
    above = values >= ends[0] if low_rank >= cut + 1 else values > ends[0]
    return above & (values <= ends[1] if high_rank <= values.size - cut else values < ends[1])
