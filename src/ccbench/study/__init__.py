"""A matrix with its design, and what methods return for it."""

from ccbench.stats.products import shared
from ccbench.study.answers import Factors, Fit, Lead, Progress
from ccbench.study.design import Design
from ccbench.study.matrix import Matrix
from ccbench.study.whole import Study

__all__ = ["Design", "Factors", "Fit", "Lead", "Matrix", "Progress", "Study", "shared"]
