"""The one way in for a matrix and its samples, as files, data frames, AnnData or arrays."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.joining import Joined, join
from ccbench.data.screening import refuse_annotation, screen
from ccbench.errors import InputError
from ccbench.io.cells import cell_text
from ccbench.io.grid import without_codes
from ccbench.io.h5ad import dense, is_anndata
from ccbench.io.matrix import read_grid
from ccbench.io.options import GUESS, ReadOptions
from ccbench.io.samples import read_sheet


def files_among(*inputs: Any) -> tuple[Path, ...]:
    return tuple(Path(given).absolute() for given in inputs if isinstance(given, str | PathLike))


def _has_ids(source: Any) -> bool:
    return isinstance(source, str | PathLike | pd.DataFrame) or is_anndata(source)


def load_matrix(source: Any, asked: ReadOptions = GUESS, samples: Iterable[str] | None = None) -> Joined:
    """Read and check a matrix that has no sample sheet. `samples` picks some by ID."""
    sheet = None if samples is None else pd.DataFrame(index=pd.Index(list(samples), name="sample"))
    return join_inputs(source, sheet, None, asked)[0]


def join_inputs(
    expression: Any, samples: Any, test: str | None, asked: ReadOptions = GUESS
) -> tuple[Joined, str | None]:
    """Return the checked data and the tested column's name. Only a plain array is joined by position."""
    if isinstance(samples, pd.Series):
        samples = samples.to_frame("x" if samples.name is None else str(samples.name))
        test = test or samples.columns[0]
    if not _has_ids(expression):
        if files_among(samples):
            raise InputError("a plain array has no IDs to join a sample sheet by; give a data frame")
        joined, test = _join_by_position(expression, samples, test, asked)
        return screen(joined, asked), test
    if samples is not None and not _has_ids(samples):
        raise InputError(
            "a matrix with IDs is joined to its samples by ID: give a data frame or series indexed by "
            "sample, or pass the matrix as a plain samples x genes array"
        )
    if samples is None and is_anndata(expression):
        samples = expression
    sheet = None if samples is None else read_sheet(samples, asked.sheet_header_row)
    joined = screen(join(read_grid(expression, asked), sheet, asked), asked)
    if sheet is None and asked.kind == "auto":
        refuse_annotation(joined)
    return joined, test


def _join_by_position(
    expression: Any, samples: Any, test: str | None, asked: ReadOptions
) -> tuple[Joined, str | None]:
    try:
        values = dense(expression)
    except (TypeError, ValueError) as error:
        raise InputError(f"the matrix cannot be used as an array of numbers: {error}") from None
    values = values.T if asked.samples_in == "columns" else values
    if values.ndim != 2 or values.size == 0:
        raise InputError(f"the matrix must be samples x genes, and has the shape {values.shape}")
    if asked.ignore:
        raise InputError("a plain array has no IDs to ignore rows or columns by; give a data frame")
    genes = pd.RangeIndex(values.shape[1])
    values = without_codes(values.T, asked.missing, pd.RangeIndex(len(values)), genes).T
    if samples is None:
        samples = pd.DataFrame(index=range(len(values)))
    elif not isinstance(samples, pd.DataFrame):
        if np.ndim(samples) == 2 and np.shape(samples)[1] == 1:
            samples = np.asarray(samples)[:, 0]
        if np.ndim(samples) != 1:
            raise InputError("x must be a vector of numbers or labels, with one entry per sample")
        samples, test = pd.DataFrame({test or "x": samples}), test or "x"
    if len(samples) != len(values):
        raise InputError(
            f"the matrix must be samples x genes: it has {len(values)} rows for {len(samples)} samples"
        )
    sheet = samples.rename(columns=cell_text).rename_axis("sample")
    return Joined(values, genes, pd.DataFrame(index=genes), sheet, sheet.index, sheet.index), test
