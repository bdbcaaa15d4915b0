"""Matching a matrix to its sample sheet by ID, and accounting for every row, column and sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ccbench.data.id_columns import find_ids, samples_without_sheet
from ccbench.data.identity import Ids, some_of
from ccbench.errors import InputError
from ccbench.io.annotation import is_id_name
from ccbench.io.cells import as_text
from ccbench.io.grid import Grid
from ccbench.io.options import ReadOptions
from ccbench.stats.linalg import Array


@dataclass(frozen=True)
class Joined:
    """A matrix turned to samples x genes, and its samples' rows of the sheet, in the matrix's order."""

    matrix: Array  # NaN where a value is missing
    genes: pd.Index
    annotation: pd.DataFrame  # text, a row per gene
    sheet: pd.DataFrame  # indexed by the matrix's spelling of each ID
    asked_ids: pd.Index  # the sheet's spelling
    all_samples: pd.Index  # of the matrix, with those that were dropped
    notes: tuple[str, ...] = ()
    id_columns: tuple[str, ...] = ()  # columns of `sheet` that only identify samples
    kind: str = "auto"

    @property
    def by_position(self) -> bool:
        return isinstance(self.genes, pd.RangeIndex)

    def without(self, lost: Array, why: str) -> Joined:
        """Drop the masked samples, with a note."""
        if not lost.any():
            return self
        notes = (*self.notes, dropped(self.sheet.index[lost], why))
        return replace(
            self,
            matrix=self.matrix[~lost],
            sheet=self.sheet[~lost],
            asked_ids=self.asked_ids[~lost],
            notes=notes,
        )


def dropped(ids: pd.Index, why: str) -> str:
    """The note on samples that were left out."""
    return f"Dropped {len(ids):,} sample{'s' * (len(ids) > 1)} {why}: {some_of(ids)}."


def join(grid: Grid, table: pd.DataFrame | None, asked: ReadOptions) -> Joined:
    """Find the samples along either side of the matrix and of the sheet. With no sheet, all are taken."""
    for name in set(asked.ignore).difference(grid.ignored, grid.ids):
        raise InputError(f"{grid.source} has no row or column {name!r} to ignore")
    is_ignored = grid.ids.isin(asked.ignore)
    is_row = ~is_ignored & ~grid.asides()
    if table is None:
        samples, origin = samples_without_sheet(grid, asked), ""
        names = samples.values[~grid.is_annotation if samples.position is None else is_row]
        sheet = pd.DataFrame(index=names)
    else:
        samples, source = find_ids(grid, table, asked)
        sheet, origin = _indexed(table, source), f", joined by the sheet's {source}"
    turned = samples.position is not None
    positions = np.where(is_ignored if turned else False, -1, samples.find_in(Ids(sheet.index)))
    found = positions >= 0
    ids, spellings = samples.values[found].rename("sample"), sheet.index[positions[found]]
    for place, names in (("matrix", ids), ("sample sheet", sheet.index[sheet.index.isin(spellings)])):
        if names.has_duplicates:
            raise InputError(
                f"duplicate sample IDs in the {place}: {some_of(names[names.duplicated()].unique())}"
            )
    absent = sheet.index[~sheet.index.isin([*spellings, "", *asked.ignore])]

    if turned:
        is_sample, is_gene = found | is_row, ~grid.is_annotation & (grid.names != samples.heading)
        matrix, genes = grid.numbers(is_gene, found, asked.missing).T, grid.names[is_gene]
        annotation, skipped = pd.DataFrame(index=range(len(genes))), grid.annotation.columns
        where = f"in rows (the {samples})"
    else:
        _check_header(grid, found, Ids(absent), asked)
        is_spoiled = np.isin(np.arange(len(found)), list(grid.faults))
        is_sample, is_gene = found | ~(grid.is_annotation | is_spoiled), is_row
        matrix, genes = grid.numbers(found, is_gene, asked.missing), grid.ids[is_gene]
        annotation = grid.annotation.loc[is_gene, ~grid.annotation.columns.isin(ids)].reset_index(drop=True)
        skipped = annotation.columns.append([grid.names[is_spoiled & ~grid.is_annotation], grid.ids[~is_row]])
        annotation = annotation.set_axis(_numbered(annotation.columns), axis=1)
        where = "in columns"
    by = f" named by {grid.ids.name!r}" if grid.ids.name and not turned else ""
    notes = [f"Read {len(genes):,} features{by}, with {is_sample.sum():,} samples {where}{origin}."]
    if len(skipped):
        notes.append(f"Not taken as measurements: {some_of(skipped)}.")
    notes += _joining_notes(ids, spellings, samples.values[is_sample & ~found], absent, sheet.index)
    id_columns = [
        name
        for name, cells in sheet.items()
        if re.fullmatch("#?FID", name) or (not is_numeric_dtype(cells) and as_text(cells).equals(sheet.index))
    ]
    sheet = sheet.iloc[positions[found]].set_axis(ids.astype("str"))
    return Joined(
        matrix, genes.astype("str").rename("gene"), annotation, sheet, spellings, samples.values[is_sample],
        tuple(notes), tuple(id_columns),
    )  # fmt: skip


def _joining_notes(
    ids: pd.Index, spellings: pd.Index, extra: pd.Index, absent: pd.Index, listed: pd.Index
) -> list[str]:
    notes = []
    if unnamed := np.count_nonzero(listed == ""):
        notes.append(f"Dropped {unnamed} rows of the sample sheet that have no ID.")
    if (respelled := np.flatnonzero(ids != spellings)).size:
        example = f"{ids[respelled[0]]!r} with {spellings[respelled[0]]!r}"
        notes.append(f"Matched {respelled.size} sample IDs that are spelled differently, such as {example}.")
    places = ((extra, "matrix"), (absent, "sample sheet"))
    return notes + [dropped(lost, f"found only in the {place}") for lost, place in places if len(lost)]


def _indexed(table: pd.DataFrame, source: Ids) -> pd.DataFrame:
    """The sheet with a row per sample. A heading that repeats is numbered, so that none is used unawares."""
    if source.position is None:
        table = table.iloc[:, -len(source.values) - 1 :]
        table = table.iloc[:, 1:].apply(as_text).set_axis(as_text(table.iloc[:, 0])).T
        table = table.mask(table.to_numpy() == "")
    is_kept = (table.columns != "") & (np.arange(table.shape[1]) != source.position)
    return table.loc[:, is_kept].set_axis(source.values).set_axis(_numbered(table.columns[is_kept]), axis=1)


def _numbered(names: pd.Index) -> Sequence[str]:
    numbers = names.to_series().groupby(level=0).cumcount() + 1
    return list(names.where(~names.duplicated(keep=False), [f"{name} ({n})" for name, n in numbers.items()]))


def _check_header(grid: Grid, found: Array, absent: Ids, asked: ReadOptions) -> None:
    """Stop if the header may be shifted, or if a sample's column was taken for something else."""
    if asked.id_column is None:
        first = grid.doubtful_heading
        if first and not found[grid.names == first].any():
            stems = grid.names.str.replace(r"\d", "", regex=True).str[:3]  # samples are named alike
            if is_id_name(first) or stems[0] not in stems[1:]:
                raise InputError(
                    f"{grid.source}: the rows have a field more than the header, so {first!r} heads the IDs "
                    "or the first values. Name the last column or, if the IDs lack a name, give --id-column 1"
                )
        if Ids(pd.Index([grid.ids.name])).find_in(absent)[0] >= 0:
            raise InputError(
                f"{grid.source}: the sample {grid.ids.name!r} heads the column of row IDs. Correct the "
                "header, or give --id-column none if the rows have no IDs"
            )
    for name in grid.annotation.columns[Ids(grid.annotation.columns).find_in(absent) >= 0]:
        cell = next(filter(None, grid.annotation[[name]].iloc[:, 0]), "")
        raise InputError(
            f"{grid.source}: column {name!r} is a sample, but holds text such as {cell!r}. "
            "If that means missing, add it to --missing"
        )
