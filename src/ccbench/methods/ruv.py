"""Removing unwanted variation with negative-control genes."""

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.components import components_of, direct_factors, principal_components
from ccbench.stats.linalg import Array
from ccbench.study import Factors, Study


def ruv2(study: Study, k: int) -> Factors:
    """The leading components of the control genes."""
    controls = _controls(study, k)
    return direct_factors(components_of(controls @ controls.T, k, study.null_basis)[1], k)


def ruv4(study: Study, k: int) -> Factors:
    """Components of all genes' residuals, with the share of x that best explains the controls' effects."""
    controls = _controls(study, k)
    components = principal_components(study, k, True)[1]
    shares = np.linalg.lstsq(controls.T @ components, controls.T @ study.tested_basis)[0]
    return direct_factors(components + study.tested_basis @ shares.T, k)


def _controls(study: Study, k: int) -> Array:
    assert study.controls is not None  # the registry entry has `fitting` check it
    genes = np.flatnonzero(study.controls)
    if genes.size < k:
        raise FitError(f"K = {k} needs at least {k} control genes, and there are {genes.size}")
    return study.centred_genes(genes)
