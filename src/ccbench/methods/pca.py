"""Principal components as confounders."""

from ccbench.methods.components import direct_factors, principal_components
from ccbench.study import Factors, Study


def unsupervised(study: Study, k: int) -> Factors:
    """The leading components given the covariates. They absorb a broad true effect as well."""
    return direct_factors(principal_components(study, k, False)[1], k)


def supervised(study: Study, k: int) -> Factors:
    """The leading components given x too. Being orthogonal to x, they only shrink the standard errors."""
    return direct_factors(principal_components(study, k, True)[1], k)
