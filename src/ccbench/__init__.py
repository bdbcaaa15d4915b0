"""Confounder corrections for expression and methylation data, and a benchmark of which to trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ccbench.errors import FitError, InputError

if TYPE_CHECKING:
    from ccbench.analysis.association.steps import associate
    from ccbench.analysis.auditing.steps import audit
    from ccbench.analysis.factoring.steps import factors
    from ccbench.analysis.scanning.steps import scan

__all__ = ["FitError", "InputError", "associate", "audit", "factors", "scan"]

# Loaded on first use: `ccbench --help` and every workflow job import this package.
_LAZY = {
    "associate": "ccbench.analysis.association.steps",
    "audit": "ccbench.analysis.auditing.steps",
    "factors": "ccbench.analysis.factoring.steps",
    "scan": "ccbench.analysis.scanning.steps",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("ccbench")
    if name not in _LAZY:
        raise AttributeError(f"module 'ccbench' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
