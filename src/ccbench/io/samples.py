"""Reading a sample sheet."""

from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ccbench.errors import InputError
from ccbench.io.h5ad import is_anndata, read_anndata_samples
from ccbench.io.layout import read_metadata
from ccbench.io.lines import open_text, unquoted
from ccbench.io.tables import is_parquet, read_table, with_index_as_columns


def read_sheet(source: Any, header_row: int | None = None) -> pd.DataFrame:
    """Every column of a sheet, those of IDs too: only the matrix can tell which they are.

    A file's cells stay text, and an empty one is NaN. A GEO series matrix gives its sample characteristics,
    and AnnData its `obs`.
    """
    source = read_anndata_samples(source) if is_anndata(source) else source
    if not isinstance(source, str | PathLike):
        return with_index_as_columns(source)
    table = None if is_parquet(Path(source)) else _geo_characteristics(Path(source))
    table = read_table(Path(source), header_row) if table is None else table
    return table.mask(table.to_numpy() == "")


def _geo_characteristics(path: Path) -> pd.DataFrame | None:
    """Accessions, titles, sources and "key: value" characteristics; None if this is no series matrix."""
    with open_text(path) as text:
        lines = [line.strip("\n").split("\t") for line in read_metadata(text)[0]]
        rows = [list(map(unquoted, line)) for line in lines if line[0].lstrip('"').startswith("!Sample_")]
        fields = {row[0].removeprefix("!Sample_"): row[1:] for row in rows}
        if "geo_accession" not in fields:
            return None
        if len({len(row) for row in rows}) > 1:
            raise InputError("the !Sample_ lines differ in length. Is the file truncated?")
    table = {"geo_accession": fields["geo_accession"]}
    table |= {name: fields[name] for name in ("title", "source_name_ch1") if name in fields}
    own, count = set(table), len(table["geo_accession"])
    seen: Counter[tuple[str, int]] = Counter()
    for name, *cells in rows:
        if name.startswith("!Sample_characteristics"):
            # A line may hold different keys for different samples, so each cell goes by its own key.
            for sample, cell in enumerate(cells):
                key, colon, value = cell.partition(":")
                key, value = (key.strip(), value.strip()) if colon else ("characteristics", cell)
                key += "" if name.endswith("ch1") else f" ({name[-3:]})"
                if value:
                    seen[key, sample] += 1
                    number = seen[key, sample] + (key in own)
                    column = key if number == 1 else f"{key} {number}"
                    table.setdefault(column, [""] * count)[sample] = value
    return pd.DataFrame(table, dtype=object)
