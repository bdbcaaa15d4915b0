"""A matrix as it stands in its source, before it is known where its samples are."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ccbench.errors import InputError
from ccbench.io.annotation import Roles, counts_rows, describes_features
from ccbench.io.cells import MARKS, MISSING, as_text, to_numbers
from ccbench.io.options import ReadOptions
from ccbench.stats.linalg import Array

# Tallies that a spreadsheet, HTSeq or STAR puts above or below the genes.
_TALLY = re.compile(
    r"(?i:(grand )?totals?|sum):?|__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)


@dataclass(frozen=True)
class Grid:
    """A cell that is no number matters only if its column turns out to hold measurements."""

    source: str  # for messages
    ids: pd.Index  # of the rows, named by their heading
    names: pd.Index  # of the columns that hold numbers
    values: Array  # those columns x rows
    faults: Mapping[int, tuple[int, str]]  # the row and text of the first cell of a column that is no number
    is_annotation: Array  # whether a column's name says so
    annotation: pd.DataFrame  # such columns, and those of words, as text
    ignored: Sequence[str] = ()  # the columns that the user asked to leave out
    doubtful_heading: str = ""  # the first of a header that is a cell short, if it may be that of the IDs

    def asides(self) -> Array:
        """A mask of the rows that sum up others, or are comments."""
        found = _comments(self.ids)
        for edge in (slice(None, 6), slice(-6, None)):
            found[edge] |= [bool(_TALLY.fullmatch(name)) for name in self.ids[edge]]
        return found

    def numbers(self, columns: Array, rows: Array, missing: Sequence[str]) -> Array:
        """The values in the masked columns and rows, as columns x rows, copied only if need be."""
        for column, (row, cell) in self.faults.items():
            if columns[column]:
                raise InputError(
                    f"{self.source}: row {self.ids[row]!r}, column {self.names[column]!r} holds {cell!r}, "
                    "which is not a number. If it means missing, add it to --missing; if it is a number, "
                    "give --decimal; if that row or column holds no measurements, name it in --ignore"
                )
        if not columns.any() or not rows.any():
            raise InputError(f"{self.source}: no values were found under the header {self.header()[:5]}")
        values = self.values[_selector(columns)][:, _selector(rows)]
        return without_codes(values, missing, self.ids[rows], self.names[columns])

    def header(self) -> list[str]:
        return [str(self.ids.name), *self.annotation.columns, *self.names[~self.is_annotation]]


def _comments(ids: Sequence[str]) -> Array:
    """A mask of the rows that start with #, unless that is how IDs are written, or one reads #N/A."""
    found = np.array([name[:1] == "#" and name not in MISSING for name in ids], dtype=bool)
    return found & (2 * found.sum() < len(found))


def _selector(mask: Array) -> slice | Array:
    chosen = np.flatnonzero(mask)
    return slice(chosen[0], chosen[-1] + 1) if chosen[-1] - chosen[0] + 1 == len(chosen) else chosen


def without_codes(values: Array, missing: Sequence[str], rows: pd.Index, columns: pd.Index) -> Array:
    """Columns x rows, with NaN for the numbers among the `missing` codes. Infinity is refused."""
    for code in pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna():
        values = np.where((values == code) | (values == np.float32(code)), np.nan, values)
    if np.isinf(values).any():
        column, row = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"row {rows[row]!r}, column {columns[column]!r} of the matrix is infinite. If it is the log of "
            f"zero, give the unlogged values, or take it as missing: --missing={values[column, row]}"
        )
    return values


class GridBuilder:
    """Collects a matrix's rows a block at a time, so that its cells mean the same from every source."""

    def __init__(self, names: Sequence[str], roles: Roles, mark: str, asked: ReadOptions) -> None:
        self.names, self.roles, self.mark, self.asked = names, roles, mark, asked
        self.text: dict[int, list[str]] = {at: [] for at in (*roles.ids, *roles.annotation)}
        self.ids: list[str] = []
        self.faults: dict[int, tuple[int, str]] = {}

    def add_text(self, columns: Mapping[int, Sequence[str]], count: int) -> None:
        """Take the next `count` rows' cells of the columns in `text`."""
        for at, cells in self.text.items():
            cells.extend(columns[at])
        pattern = "{}:{}-{}" if len(self.roles.ids) == 3 else "{}"
        numbers = range(len(self.ids) + 1, len(self.ids) + count + 1)
        parts: list[Sequence[object]] = [columns[at] for at in self.roles.ids]
        self.ids.extend(map(pattern.format, *(parts or [numbers]), strict=True))

    def to_numbers(self, cells: pa.Array, columns: Array) -> Array:
        """Convert the cells, row by row, of the rows last added. `columns` counts among the numbers."""
        numbers, faults = to_numbers(cells, self.mark, self.asked.missing, self.asked.decimal in MARKS)
        count = len(cells) // len(columns)
        if faults.size:
            ids = self.ids[-count:]
            is_skipped = _comments(ids) | pd.Index(ids).isin(self.asked.ignore)
            faults = faults[~is_skipped[faults // len(columns)]]
        rows = len(self.ids) - count + faults // len(columns)
        for column, at in zip(*np.unique(columns[faults % len(columns)], return_index=True), strict=True):
            self.faults.setdefault(int(column), (int(rows[at]), cells[faults[at]].as_py().strip(' "')))
        return numbers.reshape(-1, len(columns)).T

    def grid(self, source: str, values: Array, lacks_corner: bool = False) -> Grid:
        everything = np.array(self.names, dtype=object)
        names = as_text(pd.Index(everything[self.roles.numbers]))
        # featureCounts' paths are shortened to file names, unless only the folders tell them apart.
        short = names.str.replace(r"^.*[/\\](?=.*\.(bam|sam|cram)$)", "", regex=True)
        names = short if short.nunique() == names.nunique() else names
        is_blank = names == ""
        if not np.isnan(values[is_blank]).all():
            raise InputError("a column of values has no name in the header. Name it, or remove it")
        is_doubtful = lacks_corner and self.roles.ids == [0] and self.roles.numbers[0] == 1
        is_doubtful = is_doubtful and not describes_features(names[0]) and not counts_rows(self.ids)
        shown = [at for at in self.roles.annotation if self.names[at]]
        annotation = pd.DataFrame({at: self.text[at] for at in shown}, range(len(self.ids)), dtype=object)
        return Grid(
            source,
            pd.Index(self.ids, dtype=object, name=", ".join(everything[self.roles.ids])),
            names,
            values,
            self.faults,
            is_blank | np.isin(self.roles.numbers, self.roles.annotation),
            annotation.set_axis(pd.Index(everything[shown], dtype=object), axis=1),
            [name for name in self.asked.ignore if name in self.names],
            names[0] if is_doubtful else "",
        )
