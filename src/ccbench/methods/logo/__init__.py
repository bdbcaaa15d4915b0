"""Leave-one-gene-out regression: a correction with no K. docs/logo.md has the derivation."""

from ccbench.methods.logo.inference import logo, logo_dense
from ccbench.methods.logo.readings import logo_auto, logo_total

__all__ = ["logo", "logo_auto", "logo_dense", "logo_total"]
