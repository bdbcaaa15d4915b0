"""Writing a command's results: all of its files or none, and nothing left over from an earlier run."""

import csv
import gzip
import hashlib
import io
import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas.api.types import is_numeric_dtype

from ccbench.errors import InputError
from ccbench.io.atomic import replacing
from ccbench.io.cells import is_number

RECORD = "run.json"

_ELSEWHERE = "choose another output folder"
_FORMULA = re.compile(r"[=+\-@].*\w")


def tsv(table: pd.DataFrame, exact: Iterable[Any] = ()) -> bytes:
    """Tab-separated text, without the index. Missing values are empty, and numbers keep every digit.

    Text that a spreadsheet would run as a formula gets an apostrophe, unless it is among the `exact` IDs,
    by which other programs join the table.
    """
    unchanged = set(map(str, exact))

    def inert(cell: object) -> str:
        text = str(cell)
        return f"'{text}" if _FORMULA.match(text) and not is_number(text) and text not in unchanged else text

    header = io.StringIO()
    csv.writer(header, delimiter="\t", lineterminator="\n").writerow(map(inert, table.columns))
    columns = [
        pa.array(cells if is_numeric_dtype(cells) else map(inert, cells.to_numpy(object, na_value="")))
        for _, cells in table.items()
    ]
    needs_quotes = any(
        re.search('["\t\r\n]', "".join(c.to_pylist())) for c in columns if c.type == pa.string()
    )
    body = io.BytesIO()
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="needed" if needs_quotes else "none"
    )
    pyarrow.csv.write_csv(pa.table(columns, names=[""] * len(columns)), body, options)
    return header.getvalue().encode() + body.getvalue()


def matrix_tsv_gz(matrix: pd.DataFrame) -> bytes:
    """A genes x samples frame as gzipped text, with its exact IDs."""
    table = matrix.reset_index(names="gene", allow_duplicates=True)
    # Digits hardly compress, so the fastest level loses little.
    return gzip.compress(tsv(table, exact=[*matrix.index, *matrix.columns]), compresslevel=1, mtime=0)


def check_folder(folder: Path, command: str, inputs: Iterable[Path], names: Collection[str] = ()) -> set[str]:
    """Refuse a folder in which writing `names` would destroy something; return the earlier run's files."""
    existing = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, and the output needs a folder")
    inputs = [path for path in inputs if path.exists()]
    own = _own_files(folder, command)
    used = {name for name in own if any(map((folder / name).samefile, inputs))}
    for name in names:
        if name in used:
            raise InputError(f"{folder / name} is an input, and would be overwritten; {_ELSEWHERE}")
        if name not in own and ((folder / name).exists() or (folder / name).is_symlink()):
            raise InputError(
                f"{folder / name} was not written by `ccbench {command}`, or has been changed since, "
                f"and would be overwritten; move it or {_ELSEWHERE}"
            )
    return own - used


def _own_files(folder: Path, command: str) -> set[str]:
    """The files in `folder` that are still as an earlier run of `command` left them."""
    if not (folder / RECORD).exists():
        return set()
    try:
        record = json.loads((folder / RECORD).read_bytes())
        earlier, names, digests = (
            record["ccbench_command"],
            set(record["files"]),
            dict(record.get("sha256", {})),
        )
    except ValueError, KeyError, TypeError, IsADirectoryError:
        raise InputError(f"{folder / RECORD} is not ccbench's; {_ELSEWHERE}") from None
    if earlier != command:
        raise InputError(f"{folder} holds the results of `ccbench {earlier}`; {_ELSEWHERE}")
    listed = [path for path in folder.iterdir() if path.name in names and path.is_file()]
    # Release 0.1 recorded no digests.
    return {path.name for path in listed if digests.get(path.name) in (None, _digest(path.read_bytes()))}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_outputs(
    folder: Path,
    command: str,
    files: Mapping[str, bytes],
    settings: Mapping[str, Any],
    inputs: Iterable[Path],
) -> list[Path]:
    """Write `files` and a record of the run, and remove what only an earlier run wrote."""
    inputs = list(inputs)
    earlier = check_folder(folder, command, inputs, files)
    record = {
        "ccbench_command": command,
        "version": version("ccbench"),
        "inputs": inputs,
        "settings": dict(settings),
        "files": list(files),
        "sha256": {name: _digest(content) for name, content in files.items()},
    }
    text = json.dumps(record, indent=2, default=str)
    with ExitStack() as pending:  # nothing is moved into place until everything is written
        for name, content in {RECORD: text.encode() + b"\n", **files}.items():
            pending.enter_context(replacing(folder / name)).write_bytes(content)
    for name in earlier - set(files):
        (folder / name).unlink(missing_ok=True)
    return [folder / name for name in files]
