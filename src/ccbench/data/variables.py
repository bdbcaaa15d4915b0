"""Reading a sample sheet's column as numbers or as levels, and refusing one that could be read two ways."""

import re
from collections.abc import Iterable
from shlex import quote
from typing import Literal

import numpy as np
import pandas as pd

from ccbench.data.coding import code_terms
from ccbench.data.column_names import names_labels
from ccbench.data.labels import find_name, fold, matching, natural_order, spellings
from ccbench.data.spikes import find_spike
from ccbench.errors import InputError
from ccbench.io.cells import MISSING, as_text, cell_text, decimal_mark, is_number, typed_column
from ccbench.stats.linalg import Array

Names = str | Iterable[str]
# "labels" follows from a column's role, and settles only that its numbers are labels. The last two are the
# user's word, and settle every doubt.
Kind = Literal["auto", "labels", "categorical", "numeric"]

_NUMBER_WITH_UNIT = re.compile(r"[<>~$€£]?\s*[-+−]?\d[\d.,\s]*[^\d]*")
_MOST_LEVELS_WITH_UNITS = 8  # "6h, 12h, 24h" are groups; thirty ages in "years" are not
_MAY_BE_LEVELS = ("null", "NULL", "Na")  # a knock-out, and sodium
_MAY_BE_MISSING = re.compile(
    r"\[?(null|n\.?a|n\.?d|n/[ad]|unk|unknown|missing|undetermined|\?+|'?[-–—]+|#[a-z/0]+[!?]|-9+|-1|999+"
    r"|do(n.?t| not) know|refused|declined|no.?(data|answer)|prefer not to (say|answer)"
    r"|not.?(specified|stated|tested|assessed|measured)"
    r"|not.?(available|applicable|reported|recorded|determined|evaluated|known|done|collected|provided))\]?"
)
_LEAST_BARCODE = 1e8


def find_columns(wanted: Names, sheet: pd.DataFrame) -> list[str]:
    """Resolve one name or several, without repeats."""
    names = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    return list(dict.fromkeys(find_name(name, sheet.columns) for name in names))


def written(cells: pd.Series) -> pd.Series:
    """Each cell as it would be written, and NaN for an empty one."""
    text = pd.Series(as_text(cells), cells.index, name=cells.name)
    return text.mask(text == "")


def without_codes(sheet: pd.DataFrame, codes: Iterable[str]) -> pd.DataFrame:
    """A copy in which the cells that hold a CODE, or a COLUMN=CODE, are missing."""
    sheet = sheet.copy()
    for given in codes:
        column, _, code = given.rpartition("=")
        for name in find_columns(column, sheet) if column else sheet.columns:
            text = written(sheet[name])
            coded = [cell for cell in text.dropna().unique() if matching(code, [cell])]
            if coded:
                is_bool = pd.api.types.is_bool_dtype(sheet[name])
                sheet[name] = (text if is_bool else sheet[name]).mask(text.isin(coded))
    return sheet


def interpret(cells: pd.Series, kind: Kind = "auto", decimal: str | None = None) -> pd.Series:
    """Return a column as floats or as a pandas categorical. See also `check_quantity`."""
    if kind == "auto" and isinstance(cells.dtype, pd.CategoricalDtype) and not _amounts_as_categories(cells):
        kind = "labels"
    if kind in ("auto", "numeric") and (numbers := _numbers(cells, kind == "numeric", decimal)) is not None:
        if np.isinf(numbers).any():
            raise InputError(f"column {cells.name!r} is infinite for {cells.index[np.isinf(numbers)][0]!r}")
        return numbers
    text = written(cells)
    present = text[~text.isin(MISSING)].dropna()
    if not present.map(is_number).all():
        present = text[~text.isin(set(MISSING) - set(_MAY_BE_LEVELS))].dropna()
    if kind != "categorical" and (doubtful := doubtful_labels(present)):
        raise InputError(
            f"column {cells.name!r} holds {doubtful[0]!r}, which may be a level or a code for missing. Add "
            f"{_as_missing(cells.name, doubtful[0])} to drop those samples, "
            f"or {_as_kind(cells.name, 'categorical')}"
        )
    usual = spellings(present, keep_apart=kind != "auto")
    order = sorted(usual, key=natural_order)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        order = [label for label in map(cell_text, cells.cat.categories) if usual.get(label) == label] + order
    levels = dict.fromkeys(usual[label] for label in order)
    return text.map(usual).astype(pd.CategoricalDtype(list(levels)))


def _amounts_as_categories(cells: pd.Series) -> bool:
    """AnnData makes categories of any text, such as ages with an NA. Clusters are numbered without gaps."""
    labels = [label for label in cells.cat.categories if label not in MISSING]
    if names_labels(str(cells.name)) or not all(isinstance(c, str) and is_number(c) for c in labels):
        return False
    is_numbering = set(labels) <= set(map(str, range(len(labels) + 1)))
    return len(labels) > _MOST_LEVELS_WITH_UNITS and not is_numbering


def _as_missing(name: object, code: str) -> str:
    """The option that makes a code missing, ready to paste into a shell."""
    return f"--sheet-missing {quote(f'{name}={code}')}"


def _as_kind(name: object, kind: Kind) -> str:
    return f"--{kind} {quote(str(name))}"


def doubtful_labels(text: pd.Series) -> list[str]:
    """The labels that may stand for missing. Beside one other label they cannot, and - goes with +."""
    labels = list(text.dropna().unique())
    signs = ("-", "--", "-1") if {"+", "++"} & set(labels) or {"-1", "0", "1"} == set(labels) else ()
    found = [label for label in labels if _MAY_BE_MISSING.fullmatch(fold(label)) and label not in signs]
    return found if len(labels) > 2 else []


def _numbers(cells: pd.Series, required: bool, decimal: str | None) -> pd.Series | None:
    """The column as floats, or None if it holds labels."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        return (cells - cells.min()) / pd.Timedelta(days=1)
    if pd.api.types.is_numeric_dtype(cells) and (required or not pd.api.types.is_bool_dtype(cells)):
        return cells.astype(float)
    text = written(cells)
    if required:
        text = text.map(lambda cell: re.sub(r"^0+(?=\d+$)", "", cell), na_action="ignore")
    if (typed := typed_column(text, decimal)).dtype == float:
        return typed
    text, name = text[~text.isin(MISSING)].dropna(), cells.name
    numeric = text.map(is_number).astype(bool)
    if numeric.all():
        try:
            decimal_mark(text)
        except InputError as error:
            raise InputError(f"column {name!r}: {error}") from None
        return text.astype(float).reindex(cells.index) if required else None
    if any(typed_column(text, mark).dtype == float for mark in ("point", "comma")):
        raise InputError(
            f"column {name!r} seems to part thousands, as in {text[~numeric].iloc[0]!r}. "
            "Give --decimal point or --decimal comma"
        )
    if required or numeric.mean() >= 0.5 or text[numeric].nunique() > text[~numeric].nunique():
        sample, cell = text.index[~numeric][0], text[~numeric].iloc[0]
        raise InputError(
            f"column {name!r} holds numbers, but {cell!r} for sample {sample!r}. Correct it, or add "
            f"{_as_missing(name, cell)} if it means missing, "
            f"or {_as_kind(name, 'categorical')} if all are labels"
        )
    if text.nunique() > _MOST_LEVELS_WITH_UNITS and text.str.fullmatch(_NUMBER_WITH_UNIT).all():
        raise InputError(
            f"column {name!r} holds numbers with text, such as {text.iloc[0]!r}. "
            f"Remove the text, or add {_as_kind(name, 'categorical')} if they are labels"
        )
    return None


def _may_be_labels(numbers: pd.Series, cells: pd.Series) -> bool:
    """Whether the numbers read from `cells` may well number batches, chips or animals."""
    known, by_name = numbers.dropna(), names_labels(str(numbers.name))
    spelled = {cell.removesuffix(".0") for cell in written(cells)[numbers.notna()]}
    if by_name and len(spelled) > known.nunique():
        return True  # 1.1 and 1.10
    if known.nunique() < 3 or pd.api.types.is_datetime64_any_dtype(cells):
        return False  # two values give the same fit either way
    like_barcodes = known.min() >= _LEAST_BARCODE and known.nunique() <= len(known) / 2
    return bool((known % 1 == 0).all()) and (by_name or like_barcodes)


def check_quantity(numbers: pd.Series, cells: pd.Series) -> None:
    """Refuse numbers that may be labels, or that hold a code for missing."""
    name = numbers.name
    if _may_be_labels(numbers, cells):
        raise InputError(
            f"the numbers in column {name!r} may be labels or amounts, which give different results. "
            f"Add {_as_kind(name, 'categorical')} or {_as_kind(name, 'numeric')}"
        )
    if (spike := find_spike(numbers.to_numpy())) is not None:
        raise InputError(
            f"column {name!r} holds {spike:g}, which looks like a code for missing: its other values are "
            f"{summary(numbers[numbers != spike])}. Add {_as_missing(name, f'{spike:.12g}')} to drop "
            f"those samples, or {_as_kind(name, 'numeric')} if it is a measurement"
        )


def likeliest(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Read a column that enters no model, where a doubt need not stop the analysis."""
    text = written(cells)
    words = [label for label in doubtful_labels(text) if not is_number(label)]
    variable = interpret(cells.mask(text.isin(words)) if words else cells, "auto", decimal)
    if levels_of(variable):
        return variable
    while (spike := find_spike(variable.to_numpy())) is not None:
        variable = variable.mask(variable == spike)
    if _may_be_labels(variable, cells) and variable.nunique() <= variable.count() / 2:
        return interpret(cells.where(variable.notna()), "categorical")
    return variable


def levels_of(variable: pd.Series | Array) -> list[str]:
    """The levels that occur, in order; none for a number."""
    if not isinstance(variable.dtype, pd.CategoricalDtype):
        return []
    return list(pd.Categorical(variable).remove_unused_categories().categories)


def summary(variable: pd.Series) -> str:
    """A variable's range or levels."""
    if levels := levels_of(variable):
        shown = ", ".join(levels[:8]) + ", ..." * (len(levels) > 8)
        return f"{len(levels)} level{'s' * (len(levels) > 1)}: {shown}"
    return f"{variable.min():.6g} to {variable.max():.6g}"


def design_columns(variable: pd.Series) -> pd.DataFrame:
    """A number as it is, or an indicator of each level but the first. Missing values stay missing."""
    if not levels_of(variable):
        return variable.to_frame()
    name, known = str(variable.name), variable.notna().to_numpy()
    coded = code_terms({name: variable[known]}, [(name,)])[name,]
    columns = np.full((len(variable), len(coded.parts)), np.nan)
    columns[known] = coded.values
    return pd.DataFrame(columns, variable.index, [f"{name}_{parts[name]}" for parts in coded.parts])
