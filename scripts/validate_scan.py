"""Measure the scan's power and calibration on public data, beside PCA and PEER."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ccbench import factors
from ccbench.analysis.scanning.options import ScanOptions
from ccbench.data.genotypes import prepare_with_genotypes
from ccbench.data.positions import find_positions
from ccbench.data.preparation import prepare
from ccbench.data.preprocessing import preprocess
from ccbench.methods.fitting import estimate_factors, fit
from ccbench.methods.qtl.cis import Windows, best_markers
from ccbench.methods.qtl.markers import Markers
from ccbench.methods.qtl.pairs import scan_pairs
from ccbench.methods.qtl.readings import Specific, Total
from ccbench.stats.linalg import Array
from ccbench.stats.qvalue import qvalues
from ccbench.study import Study

THRESHOLD = 1e-5
YEAST_HOTSPOTS = ("14_449639", "15_180210", "12_659357")
NULL_TESTS = 2e8  # for each rate


class Case(NamedTuple):
    name: str
    study: Study
    markers: Markers
    windows: Windows
    ks: tuple[int, ...]
    hotspots: dict[str, int] = {}  # noqa: RUF012


def real(folder: Path, window: int, ks: tuple[int, ...], places: object, sheet: object = None) -> Case:
    asked = ScanOptions(categorical=["lab"] if sheet else [])
    files = folder / "expression.tsv.gz", sheet, folder / "genotypes.tsv.gz"
    prepared, typed = prepare_with_genotypes(*files, asked.design, asked.maf, ())
    genes = pd.DataFrame(index=prepared.genes[prepared.kept])
    positions = find_positions(places, genes, typed.annotation.set_axis(typed.ids), window)[0]
    assert positions is not None
    tested = np.concatenate([block.indices for block in typed.markers.blocks(prepared.study.basis)])
    hotspots = {name: typed.ids.get_loc(name) for name in YEAST_HOTSPOTS if name in typed.ids}
    return Case(folder.name, prepared.study, typed.markers, positions.windows(tested), ks, hotspots)


def cases(data: Path, rng: np.random.Generator) -> Iterator[Case]:
    genes = pd.read_csv(data / "yeast_brem/expression.tsv.gz", sep="\t", usecols=["gene"])
    genes[["chr", "start", "end"]] = genes["gene"].str.split("_", expand=True)
    yield real(data / "yeast_brem", 50_000, (0, 10, 15, 20, 25, 30), genes)
    folder = data / "geuvadis_chr22"
    yield real(folder, 1_000_000, (0, 10, 15, 20, 30, 40, 50), folder / "genes.tsv", folder / "samples.tsv")

    # Each gene has one marker; 2,000 of them have effects with an sd of 0.15 of the gene's.
    values = prepare(data / "breast_scanb/expression.tsv.gz").study.expression.copy()
    dosages = rng.binomial(2, rng.uniform(0.05, 0.5, values.shape[1]), values.shape).astype(float)
    effects = rng.normal(0, 0.15, values.shape[1]) * (rng.permutation(values.shape[1]) < 2000)
    values += dosages * effects * values.std(axis=0) / dosages.std(axis=0)
    own = np.arange(values.shape[1])
    windows = Windows(own, own, own + 1)
    yield Case("breast_scanb", Study(values), Markers.of(dosages), windows, (0, 50, 100, 150, 200))


def cis_genes(case: Case, study: Study, reading: Total) -> str:
    """By Storey's q, and in brackets by Benjamini and Hochberg's, which needs no estimate of pi0."""
    p = best_markers(study, reading, case.markers, case.windows, 0).gene_p
    return f"{np.sum(qvalues(p) < 0.05)} ({np.sum(false_discovery_control(p) < 0.05)})"


def with_factors(case: Case, study: Study, method: str, k: int | str) -> str:
    factors = estimate_factors(study, method, k).values
    adjusted = Study(study.matrix, None, np.column_stack([study.covariates, factors]))
    return f"K={factors.shape[1]}: {cis_genes(case, adjusted, Total(adjusted))};"


def null_rate(case: Case, specific: Specific, frequency: float | None, rng: np.random.Generator) -> str:
    """Scans of 3,000 shuffled markers: the case's own, or ones of a given allele frequency."""
    study, rates, hotspots = case.study, [], 0
    for _ in range(int(NULL_TESTS / 3000 / study.n_genes)):
        if frequency is None:
            markers = case.markers
            dosages = rng.permutation(markers.read(np.sort(rng.permutation(markers.count)[:3000])))
        else:
            markers, size = replace(case.markers, least_frequency=0), case.markers.ploidy * study.n_samples
            alleles = rng.permuted(np.tile(np.arange(size) < frequency * size, (3000, 1)), axis=1)
            dosages = alleles.reshape(3000, -1, study.n_samples).sum(axis=1).T
        shuffled = replace(
            Markers.of(dosages), least_frequency=markers.least_frequency, ploidy=markers.ploidy
        )
        found = scan_pairs(study, specific, shuffled, THRESHOLD)
        rates.append(len(found.pairs.p) / (found.tested.size * study.n_genes * THRESHOLD))
        hotspots += found.hotspots.markers.size > 0
    error = np.std(rates, ddof=1) / len(rates) ** 0.5
    return f"{np.mean(rates):.2f} ± {error:.2f} times nominal; a hotspot in {hotspots} of {len(rates)} scans"


def targets(case: Case, marker: int, covariates: Array | None = None) -> Array:
    """A mask of the genes that least squares finds."""
    x = case.markers.read(np.array([marker]))[:, 0]
    return (
        fit(Study(case.study.matrix, np.where(np.isnan(x), np.nanmean(x), x), covariates), "none").p
        < THRESHOLD
    )


def kept_targets(case: Case, specific: Specific, folder: Path) -> Iterator[str]:
    pairs = scan_pairs(case.study, specific, case.markers, THRESHOLD).pairs
    plain = {marker: targets(case, marker) for marker in case.hotspots.values()}
    for name, marker in case.hotspots.items():
        kept = plain[marker][pairs.gene[pairs.marker == marker]]
        yield f"{name} keeps {kept.sum()} of {plain[marker].sum()} targets"
    for genotypes in (None, folder / "genotypes.tsv.gz"):
        hidden = factors(folder / "expression.tsv.gz", genotypes=genotypes).table.to_numpy()
        study, found = Study(case.study.matrix, None, hidden), [targets(case, each, hidden) for each in plain]
        kept = [f"{np.sum(a & b)} (in all {a.sum()})" for a, b in zip(found, plain.values(), strict=True)]
        yield f"factors, genotypes {bool(genotypes)}: cis {cis_genes(case, study, Total(study))}; kept {kept}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds yeast_brem, geuvadis_chr22 and breast_scanb")
    data, rng = parser.parse_args().data, np.random.default_rng(17)
    for case in cases(data, rng):
        study, specific = case.study, Specific(case.study)
        print(f"{case.name}: the scan finds {cis_genes(case, study, specific)} cis genes")
        ranked = Study(preprocess(study.expression, "ranks").values, study.design)
        for scale, given in {"as given": study, "normal scores": ranked}.items():
            print(f"  PCA, {scale}:", *(with_factors(case, given, "pca", k) for k in case.ks))
            print(f"  PEER, {scale}:", with_factors(case, given, "peer", "auto"))
        for line in kept_targets(case, specific, data / case.name) if case.hotspots else ():
            print(" ", line)
        for frequency in (None, 0.05):
            print(
                f"  shuffled, frequency {frequency or 'as given'}:", null_rate(case, specific, frequency, rng)
            )


if __name__ == "__main__":
    main()
