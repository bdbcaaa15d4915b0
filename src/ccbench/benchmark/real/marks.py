"""Reading what is known of each gene from a table."""

from pathlib import Path

import pandas as pd

from ccbench.data.identity import some_of
from ccbench.data.variables import find_columns
from ccbench.errors import InputError
from ccbench.io.tables import read_table

_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_UNKNOWN = ("", "na", "nan", "n/a", "#n/a", "null")


def gene_column(path: Path, column: str, genes: pd.Index) -> pd.Series:
    """A column as text, by ID. The IDs are the column that holds most of `genes`."""
    table = read_table(path)
    try:
        [name] = find_columns([column], table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    matches = table.apply(lambda cells: genes.unique().isin(cells).sum()).to_numpy()
    if not matches.any():
        raise InputError(f"no column of {path} holds the matrix's IDs, which are like {some_of(genes)}")
    return table[name].set_axis(table.iloc[:, matches.argmax()])


def read_marks(path: Path, column: str, genes: pd.Index) -> pd.Series:
    """For each of `genes`: 1, 0, or NaN where the table does not say."""
    cells = gene_column(path, column, genes)
    tidy = cells.str.lower()
    marks = pd.to_numeric(tidy.replace(_WORDS).str.replace(",", "."), errors="coerce")
    if len(odd := cells[~(marks.isin([0, 1]) | tidy.isin(_UNKNOWN))]):
        raise InputError(f"{path}: {column} must be 1, 0 or empty, and is {odd.iloc[0]!r} for {odd.index[0]}")
    by_gene = marks.groupby(level=0)
    if len(torn := (counts := by_gene.nunique()).index[counts > 1]):
        raise InputError(f"{path}: {column} is both 1 and 0 for {some_of(torn)}")
    return by_gene.first().reindex(genes)
