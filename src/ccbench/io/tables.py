"""Small tables, read as text."""

from pathlib import Path

import pandas as pd

from ccbench.errors import InputError
from ccbench.io.cells import as_text
from ccbench.io.layout import read_layout
from ccbench.io.lines import open_text, unquoted


def read_table(path: str | Path, header_row: int | None = None) -> pd.DataFrame:
    """Read a table with a header from delimited text, a workbook or Parquet. Every cell stays text.

    Empty rows, and columns with neither name nor content, are left out. An empty cell is "".
    """
    path = Path(path)
    if is_parquet(path):
        frame = read_parquet(path)
        is_numbered = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
        return with_index_as_columns(frame).iloc[:, int(is_numbered) :].apply(as_text)
    with open_text(path) as text:
        layout = read_layout(text, header_row)
        if not (rows := [list(map(unquoted, row.split("\t"))) for row in layout.rows]):
            raise InputError("the table has a header and no rows")
    table = pd.DataFrame(rows, columns=layout.header, dtype=object)
    return table.loc[:, (table.columns != "") | (table.to_numpy() != "").any(axis=0)]


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame as a file would hold it."""
    frame = frame.set_axis(as_text(frame.columns.to_flat_index()), axis=1)
    return frame.reset_index(
        names=list(as_text(pd.Index(frame.index.names, dtype=object))), allow_duplicates=True
    )


def read_names(path: str | Path) -> list[str]:
    """Read a list with one name on each line."""
    with open_text(Path(path)) as text:
        return [name for line in text if (name := line.strip().strip('",;'))]


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except (ValueError, OSError) as error:
        raise InputError(f"{path}: missing, truncated or not Parquet ({error})") from None
