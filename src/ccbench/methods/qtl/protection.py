"""Factors that leave hotspots in the data."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ccbench.methods.qtl.precision import precision
from ccbench.stats.linalg import Array, orthonormalise, residualise
from ccbench.study import Factors, Study

_UNAFFECTED = 2.5  # the largest |z| of a gene that stands in for those that a peak leaves alone
_BEYOND_CHANCE = 3.0  # standard errors


def protected_factors(study: Study, peaks: Array, estimate: Callable[[Study], Factors]) -> Factors:
    """Estimate factors with the hotspots' `peaks` (samples x peaks) as covariates; then restore chance.

    A confounder always correlates a little with a marker. Factors that hid this would shrink the standard
    error and leave the confounding, and so give the hotspot false targets. Regressing the other genes'
    effects on their loadings finds that correlation. What is too large for chance is the hotspot's own.
    """
    beside = Study(study.matrix, None, np.column_stack([study.covariates, peaks]), controls=study.controls)
    beside = beside.genes(~beside.degenerate_genes()) if beside.degenerate_genes().any() else beside
    found = estimate(beside)
    factors = orthonormalise(residualise(found.values, beside.basis))[0]
    peaks = beside.basis[:, study.basis.shape[1] :]
    loadings, effects = study.project(factors), study.project(peaks)
    scale, slopes = precision(study).scale, []
    for effect in effects:
        unaffected = effect**2 < _UNAFFECTED**2 * study.residual_sum_squares() / study.residual_df
        slopes.append(np.linalg.lstsq((loadings / scale).T[unaffected], (effect / scale)[unaffected])[0])
    by_chance = np.abs(slopes) * study.residual_df**0.5 < _BEYOND_CHANCE
    return replace(found, values=factors + peaks @ np.where(by_chance, slopes, 0))
