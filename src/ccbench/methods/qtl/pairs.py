"""Every marker against every gene, a block of markers at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ccbench.errors import InputError
from ccbench.methods.qtl.hotspots import Hotspots, hotspots_in
from ccbench.methods.qtl.markers import Block, Markers
from ccbench.methods.qtl.readings import Specific, Total
from ccbench.stats.linalg import Array
from ccbench.study import Study


class Pairs(NamedTuple):
    """`effect`, `se` and `p` are the total reading's where that passes, and otherwise the specific one's."""

    marker: Array
    gene: Array
    effect: Array
    se: Array
    p: Array
    specific_p: Array
    total_p: Array  # NaN unless the marker is a hotspot's


class Found(NamedTuple):
    pairs: Pairs
    hotspots: Hotspots
    tested: Array  # the indices of the markers that could be tested


def scan_pairs(
    study: Study,
    specific: Specific,
    markers: Markers,
    threshold: float,
    most: float = np.inf,
    advance: Callable[[int], object] = lambda _: None,
) -> Found:
    """Keep the pairs that pass in either reading, up to `most`. `advance` is told of each block's size."""
    total, pairs, hotspots, tested, count = Total(study), [], [], [], 0
    for block in markers.blocks(study.basis):
        hotspots.append(hotspots_in(study, total, block, markers.count))
        pairs.append(_pairs(block, np.isin(block.indices, hotspots[-1].markers), specific, total, threshold))
        tested.append(block.indices)
        count += len(pairs[-1].p)
        if max(count, threshold * markers.count * study.n_genes) > most:
            raise InputError(
                f"more than {most:,.0f} pairs have p under {threshold:g}, and they would not fit in memory. "
                "Lower --threshold, or scan one chromosome at a time"
            )
        advance(block.indices.size)
    whole = Pairs(*map(np.concatenate, zip(*pairs, strict=True)))
    return Found(whole, Hotspots.joined(hotspots), np.concatenate(tested))


def _pairs(block: Block, is_hotspot: Array, specific: Specific, total: Total, threshold: float) -> Pairs:
    n_genes = len(total.scores)
    rows, genes = np.divmod(total.passing(block.only(is_hotspot), threshold), n_genes)
    broad = np.flatnonzero(is_hotspot)[rows] * n_genes + genes
    rows, genes = np.divmod(np.union1d(specific.passing(block, threshold), broad), n_genes)
    own = np.array(specific.test(block, rows, genes))
    whole, both = np.full_like(own, np.nan), is_hotspot[rows]
    whole[:, both] = total.test(block, rows[both], genes[both])
    leading = np.where(whole[2] <= threshold, whole, own)
    kept = leading[2] <= threshold  # rounding may have let a pair through
    return Pairs(*(part[kept] for part in (block.indices[rows], genes, *leading, own[2], whole[2])))
