"""Direct surrogate variable analysis."""

import numpy as np

from ccbench.methods.components import direct_factors, principal_components
from ccbench.study import Factors, Study


def dsva(study: Study, k: int) -> Factors:
    """Components of the residuals, with the share of x that best explains how effects vary over genes."""
    components = principal_components(study, k, True)[1]
    coordinates = study.project(np.column_stack([components, study.tested_basis]))
    loadings, effects = np.split(coordinates - coordinates.mean(axis=1, keepdims=True), [components.shape[1]])
    shares = np.linalg.lstsq(loadings @ loadings.T, loadings @ effects.T)[0]
    return direct_factors(components + study.tested_basis @ shares.T, k)
