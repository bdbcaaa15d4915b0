"""From each public set's files, as their authors left them, to tables."""

import tarfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import rdata

from ccbench.benchmark.real import truths

# Reported to be spiked as well, or to cross-hybridise with a spike.
_DOUBTFUL_SPIKES = ("33818_at", "546_at", "1598_g_at", "37658_at")
_HTSEQ_TOTALS = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]


class PublicSet(NamedTuple):
    expression: pd.DataFrame  # genes x samples
    samples: dict[str, Any]  # columns: a series is matched by ID, and anything else by position
    genes: dict[str, Any]  # likewise
    genotypes: pd.DataFrame | None = None  # markers x (chr, pos, then the samples)


def affy_latin_square(folder: Path) -> PublicSet:
    objects = _read_r(folder / "affySpikeIn.RData")
    values = objects["affySpikeIn"].to_pandas().rename(columns=lambda name: name[1:6])
    probes = values.index.to_series()
    spiked = probes.isin(probes.iloc[objects["spikedgene"].to_numpy() - 1])
    return PublicSet(
        values,
        {"group": objects["affySpikeIn.L"], "wafer": "w" + values.columns.str[:4]},
        {
            "truth": truths.truth(spiked, ~probes.isin(_DOUBTFUL_SPIKES)),
            "affx_control": probes.str.startswith("AFFX").astype(int),
        },
    )


def breast_scanb(folder: Path) -> PublicSet:
    sheet = _read_r(folder / "samplesBC.rda")["samplesBC"].set_index("title")
    samples = {name: sheet[f"{name}_status"].astype(float) for name in ("er", "pgr", "her2")}
    samples |= {"grade": sheet["nhg"].str[1].astype(float), "age": sheet["age_at_diagnosis"]}
    return PublicSet(_read_r(folder / "exprBC.rda")["exprBC"].to_pandas(), samples, {})


def breast_sotiriou2003(folder: Path) -> PublicSet:
    values, sheet, probes = (
        _read_r(folder / f"sotiriou03.{part}.rda")[f"sotiriou03.{part}"]
        for part in ("data.GE", "descr", "geneID")
    )
    sheet, probes = sheet.set_index("Patients"), probes.set_index("p" + probes["Unique.id"].astype(str))
    columns = {
        "grade": "Grade",
        "er": "ER.category.LBA..1.positive..0.negative.",
        "size_cm": "Size..cm",
        "age": "Age",
    }
    return PublicSet(
        pd.DataFrame(values.to_numpy().T, probes.index, sheet.index.astype(str)),
        {name: sheet[column] for name, column in columns.items()},
        {"symbol": probes["Gene.symbol"]},
    )


def breast_tcga(folder: Path, scanb_folder: Path) -> PublicSet:
    parts = [
        _read_r(folder / f"{name}.rda")[name].to_pandas() for name in ("ER_TCGA_RNAseq", "HER2_TCGA_RNAseq")
    ]
    counts = pd.concat(parts, axis=1).rename(columns=lambda name: name.replace(".", "-")).astype(int)
    counts = counts.loc[:, ~counts.columns.duplicated()]
    labels = (
        pd.read_table(folder / "Sample_labels.txt").drop_duplicates().set_index("sample").loc[counts.columns]
    )
    samples = {name.lower(): labels[name].map({"Positive": 1, "Negative": 0}) for name in ("ER", "HER2")}
    scanb = breast_scanb(scanb_folder)
    return PublicSet(
        counts[(counts / counts.sum()).mean(axis=1) >= 1e-6],
        samples | {"site": counts.columns.str.split("-").str[1]},
        {"truth": truths.replication(scanb.expression, scanb.samples["er"])},
    )


def lcl_montgomery_pickrell(folder: Path) -> PublicSet:
    labs = [_read_r(folder / f"{lab}.rda")[f"{lab}.eset"] for lab in ("montgomery", "pickrell")]
    counts = pd.concat([lab.assayData["exprs"].to_pandas() for lab in labs], axis=1)
    counts = counts[counts.any(axis=1)]
    sheet = pd.concat([lab.phenoData.data for lab in labs])
    genes = _read_r(folder / "annotEnsembl63.rda")["annotEnsembl63"]
    return PublicSet(
        counts,
        {"study": sheet["study"], "sex": sheet["gender"]},
        {
            "truth": truths.sex(genes["Symbol"], genes["Chr"]),
            "symbol": genes["Symbol"],
            "housekeeping": counts.index.isin(_read_r(folder / "hkGenes.rda")["hkGenes"]).astype(int),
        },
    )


def lcl_sex_date(folder: Path) -> PublicSet:
    objects = _read_r(folder / "GSE5859Subset.rda")
    values = objects["geneExpression"].to_pandas().rename(columns=lambda name: name.partition(".")[0])
    sheet, genes = (
        objects["sampleInfo"].set_axis(values.columns),
        objects["geneAnnotation"].set_axis(values.index),
    )
    return PublicSet(
        values,
        {"male": 1 - sheet["group"], "month": pd.to_datetime(sheet["date"], unit="D").dt.strftime("%Y-%m")},
        {
            "truth": truths.sex(genes["SYMBOL"], genes["CHR"].str.removeprefix("chr")),
            "symbol": genes["SYMBOL"],
        },
    )


def methyl27k_hnscc(folder: Path) -> PublicSet:
    objects = _read_r(folder / "HNSCC.RData")
    values = objects["Y.HNSCC.averageBetas"].to_pandas().rename(columns=lambda name: name.removeprefix("X"))
    _, case, age = objects["X.HNSCC.caseStatusAge"].T
    return PublicSet(
        values, {"case": case, "age_z": age.round(4), "chip": "chip" + values.columns.str[:-2]}, {}
    )


def mirna_sarcoma(folder: Path) -> PublicSet:
    objects = _read_r(folder / "precision.data.RData")
    counts = objects["data.test"].to_pandas().astype(int)
    pmfh = pd.Series(objects["data.group"] == "PMFH", counts.columns, int)
    benchmark = objects["data.benchmark"].to_pandas().set_axis(counts.columns, axis=1)
    return PublicSet(counts, {"pmfh": pmfh}, {"truth": truths.uniform_handling(benchmark, pmfh)})


def yeast_brem(folder: Path) -> PublicSet:
    values = pd.read_csv(folder / "expression.csv", index_col=0).T.rename(columns="seg{:03}".format)
    markers = pd.read_csv(folder / "genotype.csv", index_col=0).T.set_axis(["chr", "pos", *values], axis=1)
    return PublicSet(values, {}, {}, markers.astype("Int64"))


def yeast_snf2(folder: Path) -> PublicSet:
    replicates = {}
    for strain in ("WT", "Snf2"):
        with tarfile.open(folder / f"{strain}_countdata.tar.gz") as archive:
            for member in archive:
                table = pd.read_table(archive.extractfile(member), header=None, index_col=0)
                replicates[_replicate(member.name)] = table[1]
    counts = pd.DataFrame(replicates).drop(_HTSEQ_TOTALS)
    counts, names = counts[counts.any(axis=1)], counts.columns.to_series()
    mutant = names.str.startswith("Snf2").astype(int)
    bad = names.isin(map(_replicate, (folder / "exclude.lst").read_text().split()))
    reference = ~bad & (names.str[-2:].astype(int) % 2 == 1)
    half = reference.map({True: "reference", False: "test"})
    return PublicSet(
        counts,
        {"mutant": mutant, "bad_replicate": bad.astype(int), "half": half},
        {"truth": truths.further_replicates(counts.loc[:, reference], mutant[reference])},
    )


CONVERSIONS: dict[str, Callable[..., PublicSet]] = {
    convert.__name__: convert
    for convert in (
        *(affy_latin_square, breast_scanb, breast_sotiriou2003, breast_tcga, lcl_montgomery_pickrell),
        *(lcl_sex_date, methyl27k_hnscc, mirna_sarcoma, yeast_brem, yeast_snf2),
    )
}


def _replicate(file: str) -> str:
    return "_".join(file.split("_")[:2])


def _read_r(path: Path) -> dict[str, Any]:
    # It warns of each R class that it leaves as plain data, which is all that is needed here.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return rdata.read_rda(path)
