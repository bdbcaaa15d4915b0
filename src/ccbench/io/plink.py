"""PLINK 1 binary genotypes, read through bed-reader a block at a time."""

from pathlib import Path

import numpy as np
import pandas as pd

from ccbench.errors import InputError
from ccbench.stats.linalg import Array

_SUFFIXES = (".bed", ".bim", ".fam")


def plink_files(path: Path) -> list[Path]:
    """The three files, given any of them or their common stem; none if `path` is something else."""
    if path.suffix in _SUFFIXES:
        return [path.with_suffix(suffix) for suffix in _SUFFIXES]
    files = [Path(f"{path}{suffix}") for suffix in _SUFFIXES]
    return files if not path.is_file() and any(file.exists() for file in files) else []


class Plink:
    """Dosages count the first allele of the .bim file, as in PLINK's own tests."""

    def __init__(self, files: list[Path]) -> None:
        from bed_reader import open_bed  # only PLINK's users need its compiled part

        for file in files:
            if not file.is_file():
                raise InputError(f"there is no file {file}; PLINK genotypes need .bed, .bim and .fam")
        samples, markers = _columns(files[2]), _columns(files[1])
        self.samples = pd.Index(samples[1])
        self.annotation = pd.DataFrame({"chr": markers[0], "pos": markers[3]})
        self.markers = pd.Index(markers[1].where(markers[1] != ".", markers[0] + ":" + markers[3]))
        try:
            self._bed = open_bed(files[0], iid_count=len(samples), sid_count=len(markers), num_threads=1)
            self.read(np.arange(1), np.arange(1))
        except ValueError as error:
            raise InputError(
                f"{files[0]} is not a PLINK 1 file of the {len(samples):,} samples in its .fam and the "
                f"{len(markers):,} markers in its .bim ({error})"
            ) from None

    def read(self, samples: Array, markers: Array) -> Array:
        """Samples x markers, with NaN for no call."""
        return self._bed.read(np.s_[samples, markers], dtype="float32")


def _columns(path: Path) -> pd.DataFrame:
    """A .fam or .bim file as text: IDs such as 007 and NA stay as they are."""
    try:
        table = pd.read_csv(path, sep=r"\s+", header=None, dtype="str", keep_default_na=False)
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if table.shape[1] != 6 or (table[5] == "").any():
        raise InputError(f"{path} should have six fields on each line")
    return table
