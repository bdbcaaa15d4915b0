"""A QTL study with cis effects and one trans hotspot, planted in a background."""

from typing import NamedTuple

import numpy as np

from ccbench.simulation.backgrounds import standardise
from ccbench.stats.linalg import Array

WINDOW = 5  # genes near each marker
# For each kind of window: the share of variance that its genes have in common, and how many a marker affects.
WINDOWS = {"independent": (0.0, 1), "correlated": (0.5, 2)}
_CIS_Z, _HOTSPOT_Z = 3.0, 5.0  # effects, in standard errors without correction, so that any size is telling
_TARGET_SHARE = 0.1
_PROGRAMME_NOISE = 0.5  # the sd of the hotspot's programme at a given genotype


class QtlStudy(NamedTuple):
    """The masks are markers x genes. The last marker is the hotspot."""

    expression: Array
    dosages: Array  # samples x markers, unlinked
    near: Array
    affected: Array


def plant_qtls(background: Array, windows: str, most_markers: int, rng: np.random.Generator) -> QtlStudy:
    """Every other marker has cis effects. The hotspot drives a programme, which also varies by itself.

    Only the last `most_markers` are returned, though all act on their genes.
    """
    (n_samples, n_genes), (common, n_affected) = background.shape, WINDOWS[windows]
    own, place = np.divmod(np.arange(n_genes), WINDOW)
    n_markers = own[-1] + 2
    dosages = rng.binomial(2, rng.uniform(0.2, 0.5, n_markers), (n_samples, n_markers)).astype(float)
    dosages[:2] = [[0], [1]]  # so that none is constant in a tiny study
    markers = dosages.copy()
    standardise(markers)
    local = rng.standard_normal((n_samples, n_markers))[:, own]
    expression = np.sqrt(1 - common) * background + np.sqrt(common) * local

    has_cis = (own % 2 == 0) & (place < n_affected)
    near = np.arange(n_markers)[-most_markers:, None] == own
    affected = near & has_cis
    expression += markers[:, own] * has_cis * _CIS_Z / np.sqrt(n_samples)
    affected[-1] = rng.permutation(n_genes) < _TARGET_SHARE * n_genes
    programme = markers[:, -1] + _PROGRAMME_NOISE * rng.standard_normal(n_samples)
    loadings = affected[-1] * rng.choice([-1, 1], n_genes) * _HOTSPOT_Z / np.sqrt(n_samples)
    return QtlStudy(expression + np.outer(programme, loadings), dosages[:, -most_markers:], near, affected)
