"""Matrices in delimited text: plain, GCT, GEO series matrix, BED and featureCounts."""

import re
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ccbench.errors import InputError
from ccbench.io.annotation import column_roles
from ccbench.io.cells import MARKS, decimal_mark
from ccbench.io.grid import Grid, GridBuilder
from ccbench.io.layout import GCT_VERSION, Layout, read_layout, take_head
from ccbench.io.limits import check_size
from ccbench.io.lines import open_text, unquoted
from ccbench.io.options import ReadOptions
from ccbench.stats.linalg import Array

_BLOCK_CELLS = 250_000


def read_text_matrix(path: Path, asked: ReadOptions) -> Grid:
    with open_text(path) as text:
        layout = read_layout(text, asked.header_row)
        promised, _, row_fields, column_fields = _gct_sizes(layout)
        rows = islice(layout.rows, column_fields, None)
        if not (head := take_head(rows)):
            is_geo = any("!Series_" in line for line in layout.preamble)
            hint = ". GEO keeps sequencing results in a series' supplementary files" if is_geo else ""
            raise InputError(f"the table holds no values{hint}")
        columns = dict(enumerate(zip(*(map(unquoted, row.split("\t")) for row in head), strict=True)))
        roles = column_roles(layout.header, columns, asked, known=range(1, 1 + row_fields))
        if not roles.numbers:
            raise InputError(f"no column of numbers was found under the header {layout.header[:5]}")
        first_cells = (
            cell for at in roles.numbers[:200] if at not in roles.annotation for cell in columns[at]
        )
        mark = MARKS.get(asked.decimal) or decimal_mark(first_cells, layout.delimiter)
        # A lower bound, as a compressed file holds more rows than its size suggests.
        check_size(path.stat().st_size // (2 * max(map(len, head))), len(roles.numbers))
        builder = GridBuilder(layout.header, roles, mark, asked)
        remaining, blocks = chain(head, rows), []
        while block := list(islice(remaining, 1 + _BLOCK_CELLS // len(layout.header))):
            blocks.append(_parse(block, builder))
            check_size(len(builder.ids), len(roles.numbers))
        if promised not in (0, len(builder.ids)):
            raise InputError(
                f"line 2 promises {promised} rows and {len(builder.ids)} follow. Is it truncated?"
            )
        # Stored a column at a time, which is the samples x genes order that the analysis wants.
        values = np.concatenate(blocks, axis=1, out=np.empty((len(roles.numbers), len(builder.ids))))
        return builder.grid(str(path), values, layout.lacks_corner)


def _gct_sizes(layout: Layout) -> list[int]:
    """The rows, samples, annotation columns and rows of sample metadata that a GCT file declares, or 0."""
    is_gct = len(layout.preamble) > 1 and GCT_VERSION.match(layout.preamble[0])
    sizes = re.findall(r"\d+", layout.preamble[1]) if is_gct else []
    return [*map(int, sizes), 0, 0, 0, 0][:4]


def _parse(rows: list[str], builder: GridBuilder) -> Array:
    """All cells go into one array, so that a wide table costs no more than a long one."""
    cells = compute.split_pattern(pa.array(rows), "\t").flatten()
    starts = np.arange(len(rows)) * len(builder.names)
    builder.add_text(
        {at: list(map(unquoted, cells.take(starts + at).to_pylist())) for at in builder.text}, len(rows)
    )
    wanted = np.zeros(len(builder.names), dtype=bool)
    wanted[builder.roles.numbers] = True
    return builder.to_numbers(cells.filter(np.tile(wanted, len(rows))), np.arange(len(builder.roles.numbers)))
