"""Markers that go with a broad pattern of expression, which any correction would remove."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.methods.qtl.markers import Block, Markers
from ccbench.methods.qtl.precision import precision, sample_noise
from ccbench.methods.qtl.readings import Total
from ccbench.stats.linalg import Array
from ccbench.study import Study

TARGET_P = 1e-5  # a gene is a hotspot's target at this p of the total reading
FAMILY_ERROR = 0.01  # the chance of any hotspot among markers that are unrelated to expression
_FEWEST_TARGETS, _LEAST_SHARE = 10, 0.001
_MOST_COMPONENTS = 256
_LINKED = 0.2  # squared correlation with a peak
_MOST_LOCI = 500  # later ones are not grouped, so that the cost stays linear


class Hotspots(NamedTuple):
    markers: Array
    targets: Array  # how many each has
    p: Array  # that a marker would be this close to the shared structure by chance

    @classmethod
    def joined(cls, parts: list[Hotspots]) -> Hotspots:
        """All of them, those with the most targets first."""
        markers, targets, p = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((p, -targets))
        return cls(markers[order], targets[order], p[order])


def pattern_p(study: Study, block: Block) -> Array:
    """Test each marker against the first 1, 2, 4, ... components, as `logo.pattern` tests one x."""
    axes = precision(study).axes
    tried = 2 ** np.arange(
        int(np.log2(np.clip(min(axes.shape[1], study.n_genes) / 2, 1, _MOST_COMPONENTS))) + 1
    )
    explained = np.cumsum(np.square(block.unit @ axes[:, : tried[-1]]), axis=1)[:, tried - 1]
    # A rare allele whose carriers happen to be noisy samples would look like a pattern.
    explained /= np.maximum(np.square(block.unit) @ sample_noise(study), 1)[:, None]
    left = np.clip(1 - explained, 1e-7, 1, dtype=np.float64)
    return np.minimum(
        special.betainc((study.residual_df - tried) / 2, tried / 2, left).min(1) * tried.size, 1
    )


def hotspots_in(study: Study, total: Total, block: Block, n_markers: int) -> Hotspots:
    """The markers that go with the structure and have many targets: one strong cis gene is no pattern."""
    p = pattern_p(study, block)
    close = np.flatnonzero(p < FAMILY_ERROR / n_markers)
    targets = np.bincount(total.passing(block.only(close), TARGET_P) // study.n_genes, minlength=close.size)
    broad = targets >= max(_FEWEST_TARGETS, _LEAST_SHARE * study.n_genes)
    return Hotspots(block.indices[close[broad]], targets[broad], p[close[broad]])


def find_hotspots(study: Study, markers: Markers) -> Hotspots:
    total = Total(study)
    return Hotspots.joined([hotspots_in(study, total, b, markers.count) for b in markers.blocks(study.basis)])


def peaks_of(study: Study, markers: Markers, hotspots: Hotspots) -> Array:
    """For each hotspot marker, the peak of its locus: the first one that it is linked with."""
    peaks, found = [], np.empty((0, study.n_samples), dtype=np.float32)
    names: list[int] = []
    # In a small study, unlinked markers correlate by chance.
    linked = max(_LINKED, special.betaincinv(0.5, (study.residual_df - 1) / 2, 1 - 1e-4))
    for block in markers.blocks(study.basis, hotspots.markers):
        for index, unit in zip(block.indices, block.unit, strict=True):
            near = np.flatnonzero(np.square(found @ unit) >= linked)
            if not near.size and len(names) < _MOST_LOCI:
                names, found = [*names, index], np.vstack([found, unit])
            peaks.append(names[near[0]] if near.size else index)
    return np.array(peaks, dtype=np.intp)
