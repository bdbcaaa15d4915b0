"""The options of `factors`. Importing this must stay cheap."""

from dataclasses import dataclass

from ccbench.analysis.options import MethodOptions, method_name
from ccbench.analysis.scanning.options import GenotypeOptions
from ccbench.methods.registry import METHODS
from ccbench.options import option

FACTOR_METHODS = tuple(
    name
    for name, method in METHODS.items()
    if method.two_step and method.gives_factors and not method.supervised
)


@dataclass(frozen=True, kw_only=True)
class FactorsOptions(MethodOptions, GenotypeOptions):
    """Estimating factors."""

    method: str = option("pca", ", ".join(FACTOR_METHODS), "NAME", parse=method_name)
