"""Which spellings are one name, and in what order levels stand."""

import re
import shlex
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ccbench.errors import InputError, unknown
from ccbench.io.cells import cell_text, is_number

_WHOLE_WITH_POINT = re.compile(r"(-?\d+)[.,]0")


def fold(name: str) -> str:
    """A name without what a reader overlooks: letter case, spacing, a full stop, invisible characters."""
    visible = "".join(filter(str.isprintable, cell_text(name)))
    return unicodedata.normalize("NFKC", visible).casefold().removesuffix(".")


def _value(label: str) -> float:
    return float(label.replace(",", ".")) if is_number(label) else np.inf


def matching(wanted: object, names: Iterable[str]) -> list[str]:
    """The names spelled as `wanted` is; failing that, those alike but for letter case, or of equal value."""
    text, names = cell_text(wanted), list(names)
    return (
        [name for name in names if name == text]
        or [name for name in names if fold(name) == fold(text)]
        or [name for name in names if _value(name) == _value(text) < np.inf]
    )


def find_name(wanted: object, names: Iterable[str], kind: str = "column") -> str:
    """The one name that the user means."""
    names = list(names)
    matches = matching(wanted, names)
    if len(matches) > 1:
        raise InputError(f"{wanted!r} names more than one {kind}: {matches}")
    if not matches:
        raise InputError(unknown(kind, wanted, names))
    return matches[0]


def spellings(text: pd.Series, keep_apart: bool) -> dict[str, str]:
    """Map each label to its commonest spelling: Male is male, but Db/db may not be db/db."""
    commonest: dict[str, str] = {}
    usual_of = {}
    for label in text.value_counts().index:
        whole = _WHOLE_WITH_POINT.fullmatch(label)  # as pandas writes a column of whole numbers with a gap
        usual = whole[1] if whole else commonest.setdefault(fold(label), label)
        if not whole and _case_may_matter(usual, label):
            if not keep_apart:
                raise InputError(
                    f"column {text.name!r} holds both {usual!r} and {label!r}. Spell them alike, "
                    f"or add --categorical {shlex.quote(str(text.name))} to keep them apart"
                )
            usual = label
        usual_of[label] = usual
    return usual_of


def _case_may_matter(one: str, other: str) -> bool:
    """Whether two spellings may be genotypes, in which a capital marks the dominant allele."""
    first, second = (re.sub(r"[\W_]", "", label) for label in (one, other))
    doubled = re.fullmatch(r"((.+?)\2)+", first.lower())  # AaBb, Obob
    return first != second and first.lower() != "no" and bool(len(first) <= 2 or "/" in one or doubled)


def natural_order(label: str) -> tuple[float, list[str], str]:
    """Numbers by value, then words without regard to case, with day2 before day10."""
    parts = [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", label.lower())]
    return _value(label), parts, label
