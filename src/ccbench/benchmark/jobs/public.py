"""Fetch a public data set, and write it as tables that every ccbench command reads."""

import gzip
from pathlib import Path

import pandas as pd

from ccbench.benchmark.real.conversions import CONVERSIONS
from ccbench.benchmark.real.download import fetch_sets
from ccbench.benchmark.real.sources import REPLICATED_IN
from ccbench.benchmark.specs.real import PublicSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.io.atomic import replacing

_DIGITS = 4  # finer than any of these matrices was measured; counts stay exact


def run(spec: PublicSpec, _layout: Layout) -> None:
    folders = fetch_sets([spec.name, *REPLICATED_IN.get(spec.name, ())])
    expression, samples, genes, genotypes = CONVERSIONS[spec.name](*folders)
    _write(expression, "gene", spec.folder / "expression.tsv.gz", _DIGITS)
    _write(pd.DataFrame(samples, expression.columns), "sample", spec.folder / "samples.tsv")
    _write(pd.DataFrame(genes, expression.index), "gene", spec.folder / "genes.tsv")
    if genotypes is not None:
        _write(genotypes, "marker", spec.folder / "genotypes.tsv.gz")


def _write(table: pd.DataFrame, ids: str, path: Path, digits: int = 12) -> None:
    text = table.to_csv(
        sep="\t", index_label=ids, float_format=f"%.{digits}g", na_rep="NA", lineterminator="\n"
    ).encode()
    with replacing(path) as temporary:
        # Undated, so that converting again gives the same bytes and refits nothing.
        temporary.write_bytes(gzip.compress(text, 1, mtime=0) if path.suffix == ".gz" else text)
