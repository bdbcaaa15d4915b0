"""Fetching public files, once for all runs."""

import gzip
import os
import zlib
from pathlib import Path

import pooch

from ccbench.benchmark.real.sources import SOURCES, download_folder
from ccbench.errors import InputError
from ccbench.io.atomic import replacing

_CHUNK = 1 << 20


def fetch_sets(names: list[str]) -> list[Path]:
    """The folders that hold these public sets' files. The error names every file that cannot be had."""
    mirror, failures = os.environ.get("CCBENCH_MIRROR", "").rstrip("/"), []
    for name in names:
        for file, checksum in SOURCES[name].checksums.items():
            path = download_folder(name).absolute() / Path(file).name
            try:
                fetch(
                    f"{mirror}/{name}/{path.name}" if mirror else SOURCES[name].address(file), path, checksum
                )
            except InputError as error:
                failures.append(str(error))
    if failures:
        raise InputError("\n".join([*failures, "CCBENCH_DATA can name another folder of downloads."]))
    return [download_folder(name) for name in names]


def fetch(address: str, path: Path, checksum: str | None = None) -> None:
    """Download a file unless it is there, and leave nothing behind unless all of it arrived."""
    present = path.is_file()
    if present and checksum in (None, pooch.file_hash(path)):
        return
    try:
        with replacing(path) as temporary:
            pooch.HTTPDownloader(timeout=60, chunk_size=_CHUNK)(address, temporary, None)
            if checksum not in (None, pooch.file_hash(temporary)):
                raise OSError("what arrived has the wrong checksum")
            if path.suffix == ".gz":  # gzip's own checksum catches a cut that the server did not announce
                with gzip.open(temporary) as unpacked:
                    while unpacked.read(_CHUNK):
                        pass
    except (OSError, EOFError, zlib.error) as error:
        stale = ", in place of the file there, whose checksum is wrong" if present else ""
        raise InputError(
            f"could not download {path.name} from {address} ({_first_cause(error)}). "
            f"Try again, or save it yourself as {path}{stale}."
        ) from None


def _first_cause(error: BaseException) -> BaseException:
    """Such as "Connection refused", without the layers that the HTTP libraries wrap around it."""
    return _first_cause(error.__context__) if error.__context__ else error
