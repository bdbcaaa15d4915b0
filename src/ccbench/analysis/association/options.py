"""The options of `associate`. Importing this must stay cheap."""

from dataclasses import dataclass

from ccbench.analysis.options import MethodOptions
from ccbench.data.options import DesignOptions
from ccbench.options import option


@dataclass(frozen=True, kw_only=True)
class AssociateOptions(MethodOptions, DesignOptions):
    """Further output."""

    matrices: bool = option(False, "also write normalised.tsv.gz and corrected.tsv.gz")
    stability: bool = option(False, "rerun over methods, K and seeds, and count each gene's calls")
