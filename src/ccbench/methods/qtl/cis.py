"""Each gene's best marker nearby, with a p-value that allows for the search."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.methods.qtl.markers import Markers
from ccbench.methods.qtl.readings import Tests, Total
from ccbench.stats.linalg import Array
from ccbench.study import Study

_GROUP = 256  # genes that share a pass over their markers
_DRAWS = 1000


class Windows(NamedTuple):
    """A gene's markers are `order[first[gene] : last[gene]]`."""

    order: Array
    first: Array
    last: Array


class Best(NamedTuple):
    """A row per gene that has a marker."""

    gene: Array
    marker: Array
    markers: Array  # how many were tested
    effect: Array
    se: Array
    p: Array
    gene_p: Array


def best_markers(
    study: Study,
    reading: Total,
    markers: Markers,
    windows: Windows,
    seed: int,
    advance: Callable[[int], object] = lambda _: None,
) -> Best:
    """The windows hold only markers that can be tested."""
    null_scores = reading.null_scores(_DRAWS, np.random.default_rng(seed))
    genes = np.flatnonzero(windows.last > windows.first)
    genes = genes[np.argsort(windows.first[genes], kind="stable")]
    parts = []
    for group in np.array_split(genes, max(1, -(-genes.size // _GROUP))):
        best, null = _search(study, reading, null_scores, markers, windows, group)
        tests = reading.test(markers.block(study.basis, best), np.arange(group.size), group)
        counts = (windows.last - windows.first)[group]
        parts.append((group, best, counts, *tests, _gene_p(tests, null, reading.df, counts)))
        advance(group.size)
    return Best(*map(np.concatenate, zip(*parts, strict=True)))


def _search(
    study: Study, reading: Total, null_scores: Array, markers: Markers, windows: Windows, genes: Array
) -> tuple[Array, Array]:
    """Each gene's best marker, and each random gene's largest |t| in that gene's window."""
    first, last = windows.first[genes], windows.last[genes]
    covered = np.zeros(len(windows.order), dtype=bool)
    for start, stop in zip(first, last, strict=True):
        covered[start:stop] = True
    first, last = (np.searchsorted(np.flatnonzero(covered), edge) for edge in (first, last))
    scores = np.vstack([reading.scores[genes], null_scores])
    best, largest = np.zeros(genes.size, dtype=np.intp), np.full(genes.size, -1.0)
    null = np.zeros((genes.size, len(null_scores)), dtype=np.float32)
    for block in markers.blocks(study.basis, windows.order[covered]):
        sizes = np.abs(reading.statistics(block.unit @ scores.T, reading.spread(block)[:, None]))
        for gene in np.flatnonzero((first < len(sizes)) & (last > 0)):
            start = max(first[gene], 0)
            near = sizes[start : last[gene]]
            np.maximum(null[gene], near[:, genes.size :].max(axis=0), out=null[gene])
            top = near[:, gene].argmax()
            if near[top, gene] > largest[gene]:
                best[gene], largest[gene] = block.indices[start + top], near[top, gene]
        first, last = first - len(sizes), last - len(sizes)
    return best, null


def _gene_p(tests: Tests, null: Array, df: int, counts: Array) -> Array:
    """Fit a gamma law to -log(1 - least p), which is exactly exponential if the markers are independent."""

    def hazard(t: Array) -> Array:
        # Wallace's approximation to the normal deviate is cheap, and its error is the same on both sides.
        deviates = np.sqrt((df - 0.5) * np.log1p(np.square(t, dtype=np.float64) / df))
        return -np.log1p(-np.clip(special.erfc(deviates / 2**0.5), 1e-300, 1 - 1e-12))

    draws = hazard(null)
    mean = draws.mean(axis=1)
    gap = np.log(mean) - np.log(draws).mean(axis=1)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)  # within 1.5% of the likeliest
    p = special.gammainc(shape, shape * hazard(tests.effect / tests.se) / mean)
    return np.clip(p, tests.p, np.minimum(tests.p * counts, 1))
