"""Where genes and markers lie, and which are near each other."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from ccbench.data.identity import some_of
from ccbench.errors import InputError
from ccbench.io.cells import MISSING, as_text
from ccbench.io.samples import read_sheet
from ccbench.methods.qtl.cis import Windows
from ccbench.stats.linalg import Array

_CHROMOSOME = r"chr|chrom|chromosome(.?name)?|seqnames?|contig|chr.?(snp|probe)"
_POINTS = (r"tss", r"pos|position|bp|coord|mapinfo")
_START = r"(gene.?|chrom)?start(.?position)?|left|s1"
_END = r"(gene.?|chrom)?(end|stop)(.?position)?|right|s2"
_COLUMNS = "a column chr, and pos, tss, or start and end"


@dataclass(frozen=True)
class Positions:
    """Each table has `chr`, `start` and `end`, all missing where the place is unknown."""

    genes: pd.DataFrame
    markers: pd.DataFrame
    window: int

    def labels(self, markers: Array, genes: Array) -> Array:
        """For each pair: cis, trans, or empty."""
        codes = pd.factorize(pd.concat([self.markers["chr"], self.genes["chr"]]))[0]
        own, other = codes[markers], codes[len(self.markers) + genes]
        place = self.markers["start"].to_numpy()[markers]
        near = (own == other) & (place >= self.genes["start"].to_numpy()[genes] - self.window)
        near &= place <= self.genes["end"].to_numpy()[genes] + self.window
        return np.array(["trans", "cis", ""], dtype=object)[np.where((own < 0) | (other < 0), 2, near)]

    def windows(self, tested: Array) -> Windows:
        """Each gene's cis markers among those `tested`."""
        markers = self.markers.iloc[tested].dropna().sort_values(["chr", "start"]).reset_index()
        first, last = np.zeros((2, len(self.genes)), dtype=np.intp)
        genes = self.genes.groupby("chr")
        for name, here in markers.groupby("chr"):
            if name in genes.groups:
                own = genes.get_group(name)
                first[own.index] = here.index[0] + here["start"].searchsorted(own["start"] - self.window)
                last[own.index] = here.index[0] + here["start"].searchsorted(
                    own["end"] + self.window, "right"
                )
        return Windows(markers["index"].to_numpy(), first, last)


def find_positions(
    source: Any, genes: pd.DataFrame, markers: pd.DataFrame, window: int
) -> tuple[Positions | None, list[str]]:
    """The places, and notes. `genes` and `markers` are the inputs' own annotation, indexed by ID.

    `source` is a table of genes, markers or both, and overrides that annotation.
    """
    found = {"gene": _places(genes, "the expression matrix"), "marker": _places(markers, "the genotypes")}
    if source is not None:
        given = _given(source, found["gene"].index, found["marker"].index)
        for kind, own in found.items():
            listed = given if kind == "gene" else given[~given.index.isin(found["gene"].index)]
            listed = listed.reindex(own.index)
            found[kind] = pd.DataFrame(
                {name: np.where(listed[name].notna(), listed[name], own[name]) for name in own}, own.index
            )
    unplaced = {kind: own["chr"].isna() for kind, own in found.items()}
    for kind in (kind for kind, lost in unplaced.items() if lost.all()):
        if source is None:
            return None, [f"The {kind}s have no positions, so cis and trans are not told apart."]
        raise InputError(
            f"no {kind} has a position. List the {kind}s, such as {some_of(found[kind].index)}, in the "
            f"positions too, or give their own table {_COLUMNS}"
        )
    names = {kind: own["chr"].dropna().unique() for kind, own in found.items()}
    if not set(names["gene"]) & set(names["marker"]):
        raise InputError(
            f"genes and markers share no chromosome: the genes are on {some_of(names['gene'])}, and the "
            f"markers on {some_of(names['marker'])}"
        )
    notes = [
        f"{lost.sum():,} {kind}s have no position: {some_of(lost.index[lost])}."
        for kind, lost in unplaced.items()
        if lost.any()
    ]
    if bare := [name for name in names["gene"] if name not in set(names["marker"])]:
        notes.append(f"Some genes are on chromosomes with no marker: {some_of(bare)}.")
    genes, markers = (own.reset_index(drop=True) for own in found.values())
    return Positions(genes, markers, window), notes


def _given(source: Any, genes: pd.Index, markers: pd.Index) -> pd.DataFrame:
    """The user's table by ID. The IDs are the column that names the most genes or else markers."""
    table = read_sheet(source)
    measures = "|".join([_CHROMOSOME, *_POINTS, _START, _END])
    columns = [as_text(cells) for name, cells in table.items() if not _is(measures, name)]
    ids = max(columns, key=lambda ids: (ids.isin(genes).sum(), ids.isin(markers).sum()), default=genes[:0])
    if not (wanted := ids.isin(genes) | ids.isin(markers)).any():
        raise InputError(
            f"the positions name no gene, such as {some_of(genes)}, and no marker, such as {some_of(markers)}"
        )
    places = _places(table.set_axis(ids)[wanted], "the positions").dropna()
    if places.empty:
        raise InputError(f"the positions need a header with {_COLUMNS}; found {some_of(table.columns)}")
    places = places[~places.reset_index().duplicated().to_numpy()]
    if places.index.has_duplicates:
        raise InputError(
            f"the positions give two places for {some_of(places.index[places.index.duplicated()])}"
        )
    return places


def _is(pattern: str, name: object) -> bool:
    return re.fullmatch(pattern, re.sub(r"^#\s*|\s*\(bp\)$", "", str(name)), re.IGNORECASE) is not None


def _places(table: pd.DataFrame, source: str) -> pd.DataFrame:
    def column(*patterns: str) -> pd.Series | None:
        return next((cells for each in patterns for name, cells in table.items() if _is(each, name)), None)

    index = table.index if is_string_dtype(table.index.dtype) else as_text(table.index)
    places = pd.DataFrame({"chr": None, "start": np.nan, "end": np.nan}, index)
    chromosomes, start, end = column(_CHROMOSOME), column(*_POINTS, _START), column(*_POINTS, _END, _START)
    if chromosomes is None or start is None or end is None:
        return places
    edges = np.sort([_numbers(start, source), _numbers(end, source)], axis=0)
    codes, names = pd.factorize(chromosomes, use_na_sentinel=False)
    names = as_text(names).str.upper().str.replace(r"^(CHR)?0*(?=\w)", "", regex=True)
    names = names.where(names != "M", "MT").where(~names.isin(["", "NA", "NAN", "0"]))
    places = places.assign(chr=names[codes], start=edges[0], end=edges[1])
    return places.where(np.tile(places.notna().all(axis=1).to_numpy()[:, None], 3))


def _numbers(cells: pd.Series, source: str) -> Array:
    """Base pairs are whole, so commas or spaces within them can only group the digits."""
    numbers = np.array(pd.to_numeric(cells, errors="coerce"), dtype=float)
    odd = ~np.isfinite(numbers) & cells.notna().to_numpy()
    text = as_text(cells[odd]).str.replace(r"(?<=\d)[,'\s](?=\d{3}(\D|$))", "", regex=True)
    numbers[odd] = pd.to_numeric(text, errors="coerce")
    faulty = np.isfinite(numbers) & (numbers != np.round(numbers))
    faulty[odd] = ~np.isfinite(numbers[odd]) & ~text.isin(MISSING)
    if len(bad := as_text(cells[faulty])):
        raise InputError(f"{source}: {cells.name} should be in whole base pairs, and holds {some_of(bad)}")
    return numbers
