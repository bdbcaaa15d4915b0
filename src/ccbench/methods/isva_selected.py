"""Independent surrogate variables, selected by known confounders."""

from ccbench.methods.isva import isva
from ccbench.methods.options import Iterations, Level
from ccbench.methods.selection import select
from ccbench.study import Factors, Study


def isva_selected(study: Study, k: int, *, iterations: Iterations = 199, level: Level = 0.01) -> Factors:
    """Keep those of ISVA's factors that track a known confounder at p < `level`."""
    return select(study, isva(study, k, iterations=iterations), level)
