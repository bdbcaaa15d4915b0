"""What the text of a cell means: missing, a number or a label."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ccbench.errors import InputError
from ccbench.stats.linalg import Array

MISSING = (
    *("", "NA", "na", "Na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "null", "NULL", "."),
    *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "#NULL!"),  # a workbook's error cells
)
MARKS = {"point": ".", "comma": ","}
_SETTLE_MARK = "Give the decimal mark: --decimal point or --decimal comma"

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PADDED = re.compile(r"0\d+")


def cell_text(value: object) -> str:
    """A cell as its user sees it: the number 7.0 is the label 7."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return " ".join(str(value).split())


def as_text(cells: pd.Series | pd.Index) -> pd.Index:
    """Cells of any type as text, without stray spaces. A missing one is empty."""
    order: Array | slice = slice(None)
    # Convert each distinct cell once, except among mixed objects: True equals 1, and a list has no hash.
    if pd.api.types.infer_dtype(cells) in ("string", "floating", "integer", "categorical"):
        order, cells = pd.factorize(cells, use_na_sentinel=False)
    text = map(cell_text, cells.astype(object).to_numpy(na_value="").tolist())
    return pd.Index(np.array(list(text), dtype=object)[order], dtype=object)


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str], delimiter: str = "") -> str:
    """The decimal mark that the numbers among `cells` use. Refuses to guess what 1,234 means."""
    numbers = [cell for cell in cells if is_number(cell)]
    commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
    # In a matrix, which comes with its delimiter, a few odd cells may be lists in a column of annotation.
    if min(len(commas), len(points)) > (len(numbers) / 4 if delimiter else 0):
        raise InputError(
            f"numbers are written both like {commas[0]!r} and like {points[0]!r}. {_SETTLE_MARK}"
        )
    mark, marked = (",", commas) if len(commas) > len(points) else (".", points)
    # Three decimals are common, so a point is doubted only beside bare hundreds, or between semicolons.
    is_odd = any(len(cell) == 3 and cell.isdigit() for cell in numbers)
    is_odd |= mark == "," or (delimiter == ";" and len(points) < len(numbers) / 2)
    if is_odd and marked and all(map(_THOUSANDS.fullmatch, marked)):
        raise InputError(f"{marked[0]!r} may hold a decimal mark or a thousands separator. {_SETTLE_MARK}")
    return mark


def to_numbers(cells: pa.Array, mark: str, missing: Sequence[str], grouped: bool) -> tuple[Array, Array]:
    """Each cell's number or NaN, and the positions of cells that are neither numbers nor missing.

    If `grouped`, the other mark may part thousands.
    """
    for tidy in (False, True):  # most files need no tidying
        if tidy:
            cells = compute.utf8_trim(cells, ' "\xa0')
            cells = compute.if_else(compute.is_in(cells, pa.array([*MISSING, *missing])), None, cells)
        with suppress(pa.ArrowInvalid):
            if mark == ".":
                return cells.cast(pa.float64()).to_numpy(zero_copy_only=False), np.empty(0, dtype=int)
    between = "[., '\xa0\u202f]".replace(mark, "")
    whole = rf"(\d+|[1-9]\d{{0,2}}({between}\d{{3}})+)" if grouped else r"\d+"
    number = rf"(?i)^[-+−]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+−]?\d+)?|inf(inity)?)$"
    is_valid = compute.match_substring_regex(cells, number)
    cells = compute.if_else(is_valid, cells, None)
    cells = compute.replace_substring_regex(cells, between, "") if grouped else cells
    cells = compute.replace_substring(compute.replace_substring(cells, "−", "-"), mark, ".")
    faults = np.flatnonzero(~is_valid.fill_null(True).to_numpy(zero_copy_only=False))
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False), faults


def typed_column(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Turn text into numbers if every cell is one or is missing. Labels such as 007 stay text."""
    cells = cells.mask(cells.isin(MISSING))
    distinct = list(cells.dropna().unique())
    try:
        mark = MARKS.get(decimal or "") or decimal_mark(distinct)
    except InputError:
        return cells  # an error only if the column is used
    numbers, faults = to_numbers(pa.array(distinct, pa.string()), mark, (), decimal in MARKS)
    if faults.size or not np.isfinite(numbers).all() or any(map(_PADDED.fullmatch, distinct)):
        return cells
    if len(set(numbers)) < len(numbers) and all(map(str.isdigit, distinct)):
        return cells  # barcodes too long for a float to tell apart
    return cells.map(dict(zip(distinct, numbers, strict=True))).astype(float)
