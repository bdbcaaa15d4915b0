"""Reading a matrix from any supported file or object."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ccbench.errors import InputError
from ccbench.io.annotation import column_roles, find_column, is_id_name
from ccbench.io.cells import MARKS, as_text, decimal_mark
from ccbench.io.grid import Grid, GridBuilder
from ccbench.io.h5ad import is_anndata, read_anndata_matrix
from ccbench.io.limits import check_size
from ccbench.io.options import GUESS, ReadOptions
from ccbench.io.tables import is_parquet, read_parquet
from ccbench.io.text_matrix import read_text_matrix

_HEAD_ROWS = 60


def read_matrix(path: str | Path) -> pd.DataFrame:
    """A file's numbers as they are laid out, without annotation. `load_matrix` also checks them."""
    grid = read_grid(path)
    columns, rows = ~grid.is_annotation, ~grid.asides()
    values = grid.numbers(columns, rows, ())
    row_ids, column_names = grid.ids[rows].astype("str").rename(None), grid.names[columns].astype("str")
    return pd.DataFrame(values.T, row_ids, column_names, copy=False)


def read_grid(source: Any, asked: ReadOptions = GUESS) -> Grid:
    """Read a path, a data frame or an AnnData object."""
    path = Path(source) if isinstance(source, str | PathLike) else None
    name = str(path or "the matrix")
    if is_anndata(source):
        return _from_anndata(*read_anndata_matrix(source, asked.layer), name, asked)
    if asked.layer is not None:
        raise InputError(f"{name} is not AnnData, so it has no layer {asked.layer!r}")
    if path and not is_parquet(path):
        return read_text_matrix(path, asked)
    if path:
        from pyarrow import parquet

        with suppress(pa.ArrowInvalid, OSError):  # reading it says why
            metadata = parquet.read_metadata(path)
            check_size(metadata.num_rows, metadata.num_columns)
        source = read_parquet(path)
    try:
        return _from_frame(source, name, asked)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _from_frame(frame: pd.DataFrame, source: str, asked: ReadOptions) -> Grid:
    """The index counts as the first column, unless it merely numbers rows that have other IDs."""
    if frame.empty:
        raise InputError("it holds no values")
    is_numeric = {dtype: pd.api.types.is_numeric_dtype(dtype) for dtype in set(frame.dtypes)}
    not_numeric = [at for at, dtype in enumerate(frame.dtypes) if not is_numeric[dtype]]
    labels = frame.index.set_names([None] * frame.index.nlevels).to_frame(index=False)
    names = [*as_text(pd.Index(frame.index.names, dtype=object)), *as_text(frame.columns.to_flat_index())]
    is_unlabelled = names[0] == "" and pd.api.types.is_integer_dtype(frame.index)
    if (
        is_unlabelled
        and is_id_name(names[1])
        and (0 in not_numeric or isinstance(frame.index, pd.RangeIndex))
    ):
        labels, names = labels.iloc[:, :0], names[1:]
    shift = labels.shape[1]

    def text(at: int, rows: int | None = None) -> list[str]:
        return list(as_text(labels.iloc[:rows, at] if at < shift else frame.iloc[:rows, at - shift]))

    looked_at = sorted({*range(min(shift + 5, len(names))), *(at + shift for at in not_numeric)})
    head = {at: text(at, _HEAD_ROWS) for at in looked_at}
    roles = column_roles(names, head, asked, known=range(shift))
    columns = np.array(roles.numbers, dtype=int) - shift
    is_text = np.isin(columns, not_numeric)
    mark = MARKS.get(asked.decimal) or decimal_mark(
        c for at in columns[is_text][:200] for c in head[at + shift]
    )
    builder = GridBuilder(names, roles, mark, asked)
    builder.add_text({at: text(at) for at in builder.text}, len(frame))
    numeric = frame if np.count_nonzero(~is_text) == frame.shape[1] else frame.iloc[:, columns[~is_text]]
    is_float = set(numeric.dtypes) == {np.dtype(float)}
    values = (numeric.to_numpy() if is_float else numeric.to_numpy(dtype=float, na_value=np.nan)).T
    if is_text.any():
        values, numbers = np.empty((len(columns), len(frame))), values
        values[~is_text] = numbers
        cells = as_text(pd.Series(frame.iloc[:, columns[is_text]].to_numpy(dtype=object).ravel()))
        values[is_text] = builder.to_numbers(pa.array(cells, pa.string()), np.flatnonzero(is_text))
    return builder.grid(source, values)


def _from_anndata(values: pd.DataFrame, features: pd.DataFrame, source: str, asked: ReadOptions) -> Grid:
    """Every column is a sample, whatever its name, and `var` is the annotation."""
    annotation = pd.DataFrame({str(n): as_text(cells) for n, cells in features.items()}, range(len(features)))
    ids, names = as_text(values.index).rename("var_names"), as_text(values.columns)
    if asked.id_column is not None:
        ids = pd.Index(annotation.pop(annotation.columns[find_column(asked.id_column, list(annotation))]))
    grid = Grid(source, ids, names, values.to_numpy().T, {}, np.zeros(len(names), dtype=bool), annotation)
    ignored = names.isin(asked.ignore)
    return replace(grid, names=names.where(~ignored, ""), is_annotation=ignored, ignored=names[ignored])
