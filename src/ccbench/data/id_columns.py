"""Finding where a matrix and its sheet have the samples' IDs. Two places that disagree are an error."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ccbench.data.identity import SAMPLE_NAME, Ids, some_of
from ccbench.errors import InputError
from ccbench.io.annotation import find_column
from ccbench.io.cells import as_text
from ccbench.io.grid import Grid
from ccbench.io.limits import MAX_SAMPLES
from ccbench.io.options import ReadOptions

_MOST_ID_COLUMNS = 200


def samples_without_sheet(grid: Grid, asked: ReadOptions) -> Ids:
    """A corner cell `sample` is not enough to turn a matrix: Xena writes one above its genes."""
    heading = str(grid.ids.name)
    says_so = SAMPLE_NAME.fullmatch(heading) and heading.lower() != "id"
    if asked.samples_in == "rows" or (
        asked.samples_in == "auto" and says_so and len(grid.names) > len(grid.ids)
    ):
        return Ids(grid.ids, heading, 0)
    return Ids(grid.names)


def find_ids(grid: Grid, sheet: pd.DataFrame, asked: ReadOptions) -> tuple[Ids, Ids]:
    """The matrix's IDs and the sheet's: the pair that overlaps most."""
    sources = _in_sheet(sheet, asked)
    sides = _in_matrix(grid, sources, asked)
    is_given = asked.sample_column is not None
    fits = {(side, source): _fit(side, source, is_given) for side in sides for source in sources}
    samples, source = max(fits, key=fits.__getitem__)
    if not (best := fits[samples, source]):
        raise InputError(
            f"the matrix and the sample sheet have no sample IDs in common. The sheet has "
            f"{some_of(sources[0].values)}; the matrix has the columns {some_of(grid.names)} and the rows "
            f"{some_of(grid.ids)}. If the IDs are elsewhere, "
            "give --sample-column, --id-column or --header-row"
        )
    if len({side.position is None for (side, _), fit in fits.items() if fit == best}) > 1:
        raise InputError("the sample IDs match the matrix's rows and its columns equally; give --samples-in")
    is_lost = source.heading in samples.values and source.heading not in source.values
    if is_lost and source.heading and not source.are_named and not is_given:
        raise InputError(
            f"the sample {source.heading!r} is in the line that was taken for the sheet's header. "
            "Add a header, or give its line: --sheet-header-row"
        )
    _refuse_rivals(source, sources, samples, "sample sheet", "--sample-column")
    _refuse_rivals(samples, sides, source, "matrix", "--id-column")
    return samples, source


def _in_sheet(sheet: pd.DataFrame, asked: ReadOptions) -> list[Ids]:
    """The places that may hold IDs, likeliest first. A QTL covariates file has them in its header."""
    if asked.sample_column is not None:
        at = find_column(asked.sample_column, list(sheet.columns))
        return [Ids(as_text(sheet.iloc[:, at]), sheet.columns[at], at)]
    columns = [
        Ids(as_text(cells), str(name), at)
        for at, (name, cells) in enumerate(sheet.iloc[:, :_MOST_ID_COLUMNS].items())
        if at == 0 or SAMPLE_NAME.fullmatch(str(name)) or as_text(cells).nunique() > cells.count() / 2
    ]
    has_two_corners = (
        columns[0].are_row_numbers and sheet.shape[1] > 2 and not is_numeric_dtype(sheet.iloc[:, 1])
    )
    columns.sort(key=lambda each: (not each.are_named, each.are_row_numbers))
    return [*columns, Ids(sheet.columns[1 + has_two_corners :])]


def _in_matrix(grid: Grid, sources: Sequence[Ids], asked: ReadOptions) -> list[Ids]:
    header, rows = Ids(grid.names), [Ids(grid.ids, str(grid.ids.name), 0)]
    if asked.id_column is None and len(grid.ids) <= 2 * MAX_SAMPLES:
        rows += [Ids(pd.Index(cells), str(name), 1) for name, cells in grid.annotation.iloc[:, :10].items()]
        if rows[0].are_row_numbers and len(grid.names) and (grid.values[0] % 1 == 0).all():
            rows.append(Ids(as_text(pd.Index(grid.values[0])), grid.names[0], 1))
    if asked.samples_in != "auto":
        return rows if asked.samples_in == "rows" else [header]
    if len(grid.ids) > 2 * MAX_SAMPLES or len(grid.names) > 2 * MAX_SAMPLES:
        return rows if len(grid.names) > len(grid.ids) else [header]
    is_beyond_doubt = len(grid.ids) > 4 * len(grid.names) and max(map(header.overlap, sources)) > 0.5
    return [header] if is_beyond_doubt else [header, *rows]


def _fit(side: Ids, source: Ids, is_given: bool) -> float:
    """Numbers that nothing marks as IDs may be measurements or positions, and must match closely."""
    overlap = side.overlap(source)
    if source.are_row_numbers and not is_given:
        return float(overlap == 1)
    is_unmarked = any(ids.position and not ids.are_named and ids.are_numbers for ids in (side, source))
    return 0 if is_unmarked and not is_given and overlap <= 0.5 else overlap


def _refuse_rivals(chosen: Ids, candidates: Sequence[Ids], samples: Ids, table: str, option: str) -> None:
    """Stop if another column would join most of the `samples` too, and to other rows."""
    if chosen.position is None:
        return
    rows = samples.find_in(chosen)
    for rival in candidates:
        if rival is chosen or rival.position is None or not rival.values[rival.values != ""].is_unique:
            continue
        others = samples.find_in(rival)
        found, rival_found = np.count_nonzero(rows >= 0), np.count_nonzero(others >= 0)
        if rival.are_row_numbers:
            counts = rival_found >= found and not chosen.are_named
        else:
            is_outranked = chosen.are_declared and not rival.are_declared and found >= rival_found
            counts = rival_found > found / 2 and not is_outranked
        if counts and ((rows != others) & (rows >= 0) & (others >= 0)).any():
            raise InputError(
                f"the {chosen} and the {rival} of the {table} both hold the samples' IDs, "
                f"and join them differently. Choose with {option}"
            )
        is_second = rival.position == 1 and all(map(str.isdigit, rival.values))
        looks_like_ids = rival.are_named or is_second or not rival.are_numbers
        if chosen.are_row_numbers and looks_like_ids and not np.array_equal(rows, others):
            raise InputError(
                f"only the row numbers of the {table} match the samples' IDs, while its {rival} has "
                f"{some_of(rival.values)}. If the row numbers are the IDs, give {option} 1"
            )
