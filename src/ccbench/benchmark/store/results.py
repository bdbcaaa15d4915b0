"""The stored tables' format."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ccbench.io.atomic import replacing
from ccbench.io.outputs import tsv

FORMAT_VERSION = 1


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as temporary:
        table.to_parquet(temporary, index=False, compression="zstd")


def merge_parquet(parts: Sequence[Path], empty: pd.DataFrame, path: Path, config: dict[str, Any]) -> None:
    """Join tables with the columns of `empty`, one at a time, and record what made them."""
    about = {"format_version": FORMAT_VERSION, "ccbench_version": version("ccbench"), "config": config}
    # Format version 1 stores text as `string`; pandas converts it to `large_string`.
    fields = [
        field.with_type(pa.string()) if pa.types.is_large_string(field.type) else field
        for field in pa.Schema.from_pandas(empty, preserve_index=False)
    ]
    schema = pa.schema(fields, metadata={"ccbench": json.dumps(about)})
    with replacing(path) as temporary, pq.ParquetWriter(temporary, schema, compression="zstd") as writer:
        for part in parts:
            writer.write_table(pq.read_table(part).cast(schema))


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(tsv(table))


def read_tsv(path: Path) -> pd.DataFrame:
    """Read back a study's table. A level or a variable called NA or 007 stays text."""
    return pd.read_csv(
        path, sep="\t", dtype={"level": str, "variable": str}, keep_default_na=False, na_values=[""]
    )
