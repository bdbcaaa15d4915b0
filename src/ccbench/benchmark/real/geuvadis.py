"""The uncorrected GEUVADIS matrix, reduced to Dahl et al.'s setting."""

from pathlib import Path

import numpy as np
import pandas as pd

from ccbench.errors import InputError
from ccbench.stats.linalg import Array

EUROPEAN = ("CEU", "FIN", "GBR", "TSI")
# The archive has named populations by code and by word, under several headings.
_POPULATION_WORDS = ("UTAH", "FINLAND", "FINNISH", "BRITISH", "TUSCAN")
_LEAST_RPKM = 1.0


def read_geuvadis(matrix: Path, sample_sheet: Path) -> Array:
    """RPKM, samples x genes: one run per European, and genes whose median is at least 1."""
    runs = _european_runs(sample_sheet)
    table = _read(matrix, usecols=lambda column: column in runs)
    if absent := sorted(runs - set(table.columns)):
        raise InputError(f"{matrix} lacks {len(absent)} runs that {sample_sheet} names, such as {absent[0]}")
    rpkm = table.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float).T
    if not np.isfinite(rpkm).all():
        raise InputError(f"{matrix} holds cells that are not numbers; delete it to download it again")
    return rpkm[:, np.median(rpkm, axis=0) >= _LEAST_RPKM]


def _european_runs(path: Path) -> set[str]:
    sheet = _read(path, dtype=str)
    population = sheet.filter(regex=r"(?i)population|ancestry")
    if "Assay Name" not in sheet or population.empty:
        raise InputError(f"{path} has no Assay Name and population columns; delete it to download it again")
    european = (
        population.apply(lambda column: column.str.upper()).isin(EUROPEAN + _POPULATION_WORDS).any(axis=1)
    )
    runs = sheet["Assay Name"][european].sort_values()  # a row per FASTQ file; a run is named person.lab.…
    if runs.empty:
        raise InputError(f"{path} names no sample from {', '.join(EUROPEAN)}")
    return set(runs[~runs.str.partition(".")[0].duplicated()])


def _read(path: Path, **options: object) -> pd.DataFrame:
    try:
        return pd.read_csv(path, sep="\t", **options)
    except (ValueError, EOFError, OSError) as error:
        raise InputError(f"cannot read {path} ({error}); delete it to download it again") from None
