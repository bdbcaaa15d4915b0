"""The options of `audit`. Importing this must stay cheap."""

from collections.abc import Iterable
from dataclasses import dataclass

from ccbench.analysis.options import FitOptions
from ccbench.data.options import DesignOptions
from ccbench.methods.registry import panel
from ccbench.options import list_option, option


@dataclass(frozen=True, kw_only=True)
class AuditOptions(FitOptions, DesignOptions):
    """The size of the audit."""

    methods: Iterable[str] = list_option(
        "the methods to compare, or plug-ins", (*panel("audit"), *panel("small audit"))
    )
    replicates: int = option(20, "the most datasets for each scenario", "N", parse=int)
    genes: int = option(10_000, "the most genes in a dataset", "N", parse=int)
    cores: int | None = option(None, "processes to run at once; by default all that are free", "N", parse=int)
    progress: bool = False  # show a bar, as the command line does
