"""Telling a damaged file, and a full disk."""

import errno
import os
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import is_zipfile

NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
_PROBE_BYTES = 1 << 20


def is_damaged(path: Path) -> bool:
    """Whether a file is empty or lacks its ending, as after a power cut."""
    if path.suffix == ".npz":
        return not is_zipfile(path)
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 4, 0))
        return size == 0 or (path.suffix == ".parquet" and file.read() != b"PAR1")


def is_full(folder: Path) -> bool:
    """By writing to it, since the free space does not show a quota."""
    try:
        with TemporaryFile(dir=folder) as file:
            file.write(os.urandom(_PROBE_BYTES))
    except OSError as error:
        return error.errno in NO_SPACE
    return False


def full_disk(folder: Path) -> str:
    return (
        f"no space is left for {folder}: the disk is full, or your quota is. "
        "Make room and run the same command again; finished fits are kept."
    )
