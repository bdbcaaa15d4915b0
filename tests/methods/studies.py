"""Small confounded studies for the methods' tests."""

import numpy as np

from ccbench.methods.contract.studies import ingredients
from ccbench.study import Study


def confounded_study(*arguments, **settings):
    return Study(**ingredients(*arguments, **settings))


def residuals(values, design):
    return values - design @ np.linalg.lstsq(design, values)[0]


def designs(study):
    """The design without x, and with it."""
    null = np.column_stack([np.ones(study.n_samples), study.covariates])
    return null, np.column_stack([null, study.tested])


def log_gap(p, expected):
    return np.abs(np.log10(p / expected)).max()
