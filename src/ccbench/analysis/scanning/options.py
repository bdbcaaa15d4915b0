"""The options of `scan`. Importing this must stay cheap."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ccbench.data.options import EVERY_COLUMN, CovariateOptions, DesignOptions
from ccbench.errors import InputError
from ccbench.options import keywords, list_option, option


@dataclass(frozen=True, kw_only=True)
class GenotypeOptions(CovariateOptions):
    """Genotypes and covariates."""

    adjust: Any = list_option("the known covariates to use; by default all", None)
    maf: float = option(0.05, "the least minor allele frequency of a marker", "F", parse=float)
    no_call: Any = list_option("the dosages' codes for missing, besides NA, . and -9", metavar="CODE")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.maf, Real) and 0 <= self.maf <= 0.5):
            raise InputError(f"maf must be a number from 0 to 0.5, not {self.maf!r}")

    @property
    def design(self) -> DesignOptions:
        adjust: Any = EVERY_COLUMN if self.adjust is None else self.adjust
        return DesignOptions(**keywords(self, DesignOptions) | {"adjust": adjust})


@dataclass(frozen=True, kw_only=True)
class ScanOptions(GenotypeOptions):
    """The scan."""

    threshold: float = option(1e-5, "pairs are kept up to this p-value", "P", parse=float)
    window: int = option(1_000_000, "a marker this near a gene is cis", "BP", parse=int)
    seed: int = option(0, "of the null draws behind gene-level p-values", "N", parse=int)
    controls: Any = None  # of no use to a scan, so it has no flag
    progress: bool = False  # show a bar, as the command line does

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.threshold, Real) and 0 < self.threshold <= 1):
            raise InputError(f"threshold must be a p-value over 0 and at most 1, not {self.threshold!r}")
        if not (isinstance(self.window, Real) and 0 <= self.window < 1e15):
            raise InputError(f"window must be a number of base pairs, not {self.window!r}")
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"the seed must be a whole number, 0 or more, not {self.seed!r}")
