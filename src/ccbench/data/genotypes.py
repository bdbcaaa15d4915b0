"""Genotypes, joined to an expression matrix by sample."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.identity import Ids, some_of
from ccbench.data.inputs import files_among, load_matrix
from ccbench.data.joining import dropped
from ccbench.data.options import DesignOptions
from ccbench.data.preparation import prepare
from ccbench.data.prepared import Prepared
from ccbench.errors import InputError
from ccbench.io.options import ReadOptions
from ccbench.io.plink import Plink, plink_files
from ccbench.methods.qtl.markers import Markers
from ccbench.options import keywords
from ccbench.stats.linalg import Array

_TO_CONVERT = re.compile(r"\.(vcf|bcf|pgen|bgen|ped)(\.b?gz)?$", re.IGNORECASE)
_NO_CALL = ("-9", ".", "./.")  # not -1, which is also a genotype where they are coded -1, 0, 1


@dataclass(frozen=True)
class Genotypes:
    """Markers whose rows are the study's samples."""

    markers: Markers
    ids: pd.Index
    annotation: pd.DataFrame  # text, a row per marker


@dataclass(frozen=True)
class _Source:
    rows: pd.Series  # by the expression matrix's IDs, each sample's row
    read: Callable[[Array, Array], Array]  # from rows and markers to dosages
    ids: pd.Index
    annotation: pd.DataFrame
    ploidy: int = 2


def prepare_with_genotypes(
    expression: Any, covariates: Any, genotypes: Any, asked: DesignOptions, maf: float, no_call: Any
) -> tuple[Prepared, Genotypes]:
    """`prepare`, on the samples that have genotypes."""
    for path in files_among(genotypes):
        if _TO_CONVERT.search(path.name):
            raise InputError(
                f"{path.name} is in a format that is not read; convert it with `plink2 --make-bed`"
            )
    prepared = prepare(expression, covariates, **keywords(asked, DesignOptions))
    files = [file for path in files_among(genotypes) for file in plink_files(path)]
    if isinstance(prepared.genes, pd.RangeIndex) != isinstance(genotypes, np.ndarray):
        raise InputError(
            "give expression and genotypes both with sample IDs, as files or data frames, "
            "or both as arrays with a row per sample"
        )
    source = _plink(files, prepared) if files else _table(genotypes, prepared, no_call)
    notes = [f"Read {len(source.ids):,} markers."]
    if source.ploidy == 1:
        notes.append("No dosage is over 1, so the samples were taken as haploid or inbred.")
    if len(absent := prepared.samples.index.difference(source.rows.index, sort=False)):
        if len(absent) > len(prepared.samples) - 3 or isinstance(genotypes, np.ndarray):
            raise InputError(f"{len(absent):,} samples have no genotypes: {some_of(absent)}")
        notes.append(dropped(absent, "with no genotypes"))
        fewer = keywords(asked, DesignOptions) | {"ignore": (*asked.ignore, *absent)}
        prepared = replace(prepare(expression, covariates, **fewer), all_samples=prepared.all_samples)
    if repeats := np.count_nonzero(source.ids.duplicated()):
        notes.append(f"{repeats:,} markers repeat an earlier ID; each is tested on its own.")
    rows = source.rows[prepared.samples.index].to_numpy()
    markers = Markers(len(source.ids), lambda indices: source.read(rows, indices), maf, source.ploidy)
    inputs = (*prepared.inputs, *(files or files_among(genotypes)))
    prepared = replace(prepared, notes=(*prepared.notes, *notes), inputs=inputs)
    return prepared, Genotypes(markers, source.ids, source.annotation)


def _plink(files: list[Path], prepared: Prepared) -> _Source:
    plink, samples = Plink(files), prepared.samples.index
    places = Ids(plink.samples).find_in(Ids(samples))
    rows = pd.Series(np.flatnonzero(places >= 0), samples[places[places >= 0]])
    if rows.empty:
        raise InputError(
            f"the expression matrix and {files[2]} have no sample IDs in common: the first has "
            f"{some_of(samples)}, and the second column of the other has {some_of(plink.samples)}"
        )
    if rows.index.has_duplicates:
        raise InputError(
            f"duplicate sample IDs in {files[2]}: {some_of(rows.index[rows.index.duplicated()])}"
        )
    return _Source(rows, plink.read, plink.markers, plink.annotation)


def _table(genotypes: Any, prepared: Prepared, no_call: Any) -> _Source:
    is_array = isinstance(genotypes, np.ndarray)
    if is_array and genotypes.shape[:1] != prepared.all_samples.shape:
        raise InputError(
            f"the genotypes must be {len(prepared.all_samples):,} samples x markers, not {genotypes.shape}"
        )
    asked = ReadOptions(kind="dosages", missing=(*_NO_CALL, *ReadOptions(missing=no_call).missing))
    try:
        table = load_matrix(genotypes, asked, None if is_array else prepared.samples.index)
    except InputError as error:
        raise InputError(f"genotypes: {_reworded(str(error))}") from None
    dosages = table.matrix.T
    return _Source(
        pd.Series(range(len(table.matrix)), table.asked_ids),
        lambda rows, markers: dosages[markers].take(rows, axis=1).T,
        table.genes,
        table.annotation,
        ploidy=1 if np.nanmax(dosages) <= 1 else 2,
    )


def _reworded(message: str) -> str:
    """The loader speaks of a matrix, its sheet and their flags. Here the sheet is the expression matrix."""
    for theirs, ours in {
        "the matrix": "the table",
        "the sample sheet": "the expression matrix",
        "The sheet": "The expression matrix",
        "--missing": "--no-call",
    }.items():
        message = message.replace(theirs, ours)
    message = re.sub(r"(\. If|; if) [^.;]*--(?!no-call[= ][^n])[^.;]*", "", message)  # flags that cannot help
    return message + ". A sample's column must hold numbers from 0 to 2" * ("in common" in message)
