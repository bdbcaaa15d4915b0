"""The two comparators that exist only in simulations."""

import numpy as np

from ccbench.methods.adjusted_test import adjusted_test
from ccbench.simulation.backgrounds import leading_components
from ccbench.simulation.truth import Dataset
from ccbench.study import Factors, Fit, Study


def oracle(study: Study, dataset: Dataset, k: int) -> Fit:
    """Adjust for the true confounders, and fill the rest of the K places with the background's own PCs."""
    confounders = dataset.truth.confounders
    places = max(k - confounders.shape[1], 0)
    components = leading_components(dataset.truth.background, places)[1] if places else confounders[:, :0]
    return adjusted_test(study, Factors(np.column_stack([confounders, components])))


def known_confounders(study: Study, dataset: Dataset) -> Fit:
    """Adjust for the confounders as they were recorded: the ISVA paper's LR+CFs."""
    return adjusted_test(study, Factors(dataset.recorded_confounders))
