"""No correction."""

import numpy as np

from ccbench.study import Factors, Study


def no_factors(study: Study) -> Factors:
    """Adjust for the known covariates and nothing else."""
    return Factors(np.empty((study.n_samples, 0)))
