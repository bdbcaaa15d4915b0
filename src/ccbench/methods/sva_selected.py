"""SVA*: surrogate variables, selected by known confounders."""

from ccbench.methods.options import Iterations, Level
from ccbench.methods.selection import select
from ccbench.methods.sva import reweighted
from ccbench.study import Factors, Study


def sva_selected(study: Study, k: int, *, iterations: Iterations = 5, level: Level = 0.01) -> Factors:
    """Keep those of SVA's factors that track a known confounder at p < `level`."""
    return select(study, reweighted(study, k, iterations=iterations), level)
