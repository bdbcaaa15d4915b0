"""What a user can say about the design. Importing this must stay cheap."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ccbench.errors import InputError
from ccbench.io.options import ReadOptions
from ccbench.options import list_option, names, option

EVERY_COLUMN = object()  # as a value of `adjust`


@dataclass(frozen=True, kw_only=True)
class CovariateOptions(ReadOptions):
    """Known covariates."""

    adjust: Any = list_option("columns to adjust for")
    categorical: Any = list_option("numeric columns that hold labels, such as batch 1 to 5")
    numeric: Any = list_option("columns that hold amounts, though they look like labels or codes")
    controls: Any = option(None, "negative-control genes for RUV, one ID a line", "FILE", parse=Path)


@dataclass(frozen=True, kw_only=True)
class DesignOptions(CovariateOptions):
    """The tested variable."""

    test: str | None = option(None, "the column to test each gene against, or a formula's term", "COLUMN")
    formula: str | None = option(None, "the whole model, such as '~ genotype * time + age'", "TEXT")
    reference: str | None = option(None, "its baseline level; by default the first in order", "LEVEL")
    contrast: Any = option(
        None, "test level A minus level B; repeat it for several", "A,B", parse=names, action="append"
    )
    subject: str | None = option(None, "says which samples come from the same person", "COLUMN")
    independent: bool = option(False, "each sample is from another individual, however alike some look")
    confounders: Any = list_option("recorded processing variables, such as batch; they enter no model")


def contrast_pairs(contrast: Any) -> list[tuple[Any, ...]]:
    """One pair or several, each as two levels or as "A,B"."""
    if contrast is None:
        return []
    items = [contrast] if _is_single(contrast) else list(contrast)
    if len(items) == 2 and all(map(_is_single, items)) and not all("," in str(item) for item in items):
        items = [items]
    pairs = [tuple(str(item).split(",") if _is_single(item) else item) for item in items]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("a contrast is two different levels, of which the second is the reference")
    return pairs


def _is_single(item: Any) -> bool:
    return isinstance(item, str) or not isinstance(item, Iterable)
