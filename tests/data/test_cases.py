"""Files that were once misread, misjoined, wrongly scaled or refused. Each has a folder in `cases`."""

import re
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ccbench import associate, factors
from ccbench.cli import main

CASES = Path(__file__).parent / "cases"
TRUE_GENES = [f"g{number}" for number in range(10)]
USUAL, SHORT = "matrix.tsv samples.csv", "m.tsv s.csv"


def run(case, files, **options):
    options = {"test": "group", "method": "none"} | options
    return associate(*(CASES / case / name for name in files.split()), **options)


def calls(table):
    return set(table.index[table["q"] < 0.05])


def assert_same(found, expected, rtol=1e-9):
    columns = [name for name in expected if name.startswith(("effect", "se")) or name == "p"]
    np.testing.assert_allclose(found[columns], expected[columns], rtol=rtol, atol=rtol)


# The files, and their clean twins.
READ_RIGHTLY = {
    "cbioportal-sheet": ("m.tsv s.txt", "m.tsv twin.txt"),
    "failed-library": (SHORT, "twin.tsv s.csv"),
    "featurecounts-long-command": ("m.tsv.gz s.csv", "twin.tsv s.csv"),
    "gct-row-numbers": ("m.gct s.csv", "twin.tsv s.csv"),
    "geo-key-named-sample": ("g.txt g.txt", "twin.txt twin.txt"),
    "geo-line-break-in-cell": ("g.txt g.txt", "twin.txt twin.txt"),
    "h5ad-na-as-level": ("a.h5ad a.h5ad", "a.h5ad twin.csv"),
    "join-plus-minus": (USUAL, "matrix.tsv clean-samples.csv"),
    "list-in-annotation": (SHORT, "twin.tsv s.csv"),
    "rows-trailing-tab": (USUAL, "clean-matrix.tsv samples.csv"),
    "samples-named-start-end": (USUAL, "clean-matrix.tsv clean-samples.csv"),
    "sdrf-sheet": ("m.tsv s.sdrf.txt", SHORT),
    "star-bam-names": (SHORT, "twin.tsv s.csv"),
    "stray-quotes": (USUAL, "clean-matrix.tsv samples.csv"),
    "zeros-as-missing-lfq": (USUAL, "clean-matrix.tsv samples.csv"),
    "zeros-mean-missing": (SHORT, "twin.tsv s.csv"),
}


@pytest.mark.parametrize("case", READ_RIGHTLY)
def test_a_file_with_one_reading_gives_its_twins_numbers(case):
    if ".h5ad" in READ_RIGHTLY[case][0]:
        pytest.importorskip("anndata")
    found, expected = (run(case, files).table for files in READ_RIGHTLY[case])
    assert list(found.index) == list(expected.index)
    assert_same(found, expected)


# The files, their twins, the design, and the option that the refusal must name and that settles it.
TWO_READINGS = {
    "join-row-numbers": (USUAL, "matrix.tsv clean-samples.csv", {}, {"sample_column": "mouse"}),
    "level-unknown": (USUAL, "matrix.tsv clean-samples.csv", {}, {"sheet_missing": "unknown"}),
    "matrix-minus999": (USUAL, "clean-matrix.tsv samples.csv", {}, {"missing": -999}),
    "missing-code-in-tested": (SHORT, "m.tsv twin.csv", {"test": "status"}, {"sheet_missing": -9}),
    "scale-one-odd-row": (USUAL, "clean-matrix.tsv samples.csv", {}, {"ignore": "library_size"}),
    "sheet-999": (USUAL, "matrix.tsv clean-samples.csv", {"test": "age"}, {"sheet_missing": "age=999"}),
    "thousands-points-matrix": (USUAL, "clean-matrix.tsv samples.csv", {}, {"decimal": "comma"}),
}


def refusal(case, files, design, tmp_path, capsys):
    flags = [f"--{name}={value}" for name, value in ({"test": "group"} | design).items()]
    paths = [str(CASES / case / name) for name in files.split()]
    assert main(["associate", *paths, *flags, "--out", str(tmp_path / "out")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert not (tmp_path / "out").exists()
    return line


@pytest.mark.parametrize("case", TWO_READINGS)
def test_a_file_with_two_readings_is_refused_until_an_option_settles_it(case, tmp_path, capsys):
    files, twins, design, option = TWO_READINGS[case]
    assert f"--{next(iter(option)).replace('_', '-')}" in refusal(case, files, design, tmp_path, capsys)
    assert_same(run(case, files, **design, **option).table, run(case, twins, **design).table)


def test_percentages_as_counts(tmp_path, capsys):
    assert "--kind percentages" in refusal("percentages-as-counts", SHORT, {}, tmp_path, capsys)
    for option in ({"kind": "percentages"}, {"transform": "none"}):
        table = run("percentages-as-counts", SHORT, **option).table
        assert table.loc["g0", ["effect", "p"]].tolist() == pytest.approx([14.38, 8.689e-08], rel=1e-3)


def test_numeric_batch(tmp_path, capsys):
    assert "--categorical" in refusal("numeric-batch", USUAL, {"adjust": "BatchID"}, tmp_path, capsys)
    assert not calls(run("numeric-batch", USUAL, adjust="BatchID", categorical="BatchID").table)


def test_technical_replicates_advice(tmp_path, capsys):
    assert "--subject replicate" in refusal("technical-replicates-advice", SHORT, {}, tmp_path, capsys)
    assert not calls(run("technical-replicates-advice", SHORT, subject="replicate").table)


@pytest.mark.parametrize("case", ["level-case", "level-null"])
def test_genotypes_stay_apart(case):
    found, expected = (
        run(case, files, test="genotype", categorical="genotype")
        for files in (USUAL, "matrix.tsv clean-samples.csv")
    )
    assert found.prepared.sheet["genotype"].value_counts().tolist() == [5, 5, 5]
    np.testing.assert_allclose(found.table["p"], expected.table["p"], rtol=1e-9)


def test_subjects_1_1_and_1_10():
    found, expected = (
        run("subject-1.1-1.10", files, subject="animal") for files in (USUAL, "matrix.tsv clean-samples.csv")
    )
    assert found.prepared.study.n_samples == 24
    assert_same(found.table, expected.table)


def test_mostly_unpaired():
    assert calls(run("mostly-unpaired", SHORT, subject="patient").table) >= set(TRUE_GENES)


def test_partly_paired():
    table = run("partly-paired", USUAL, subject="patient", method=None).table
    assert len(calls(table)) >= 5 and table.at["g0", "p"] < 0.001


def test_most_genes_respond():
    assert 40 <= len(calls(run("most-genes-respond", USUAL, method=None).table)) <= 46


def test_bed_without_id_column():
    found = run("bed-without-id-column", SHORT).table
    assert list(found.index[:2]) == ["chr1:0-1", "chr1:99-100"]
    assert_same(found, run("bed-without-id-column", "twin.tsv s.csv").table)
    assert len(factors(CASES / "bed-without-id-column/m.tsv", k=2).factors) == 8


@pytest.mark.parametrize("case", ["few-negatives-small-study", "fractions-of-total"])
def test_unlogged_values_are_logged(case):
    found, expected = (run(case, files).table.loc[TRUE_GENES] for files in (SHORT, "twin.tsv s.csv"))
    np.testing.assert_allclose(found["effect"], expected["effect"], atol=0.02)
    assert calls(found) == set(TRUE_GENES) and len(calls(run(case, SHORT).table)) <= 12


def test_a_failed_library_is_named():
    assert re.search(r"library failed.*26 reads.*'s15'", str(run("failed-library", SHORT).notes))


def test_small_group_filtered():
    table = run("small-group-filtered", SHORT).table
    assert calls(table) >= set(TRUE_GENES) and (table.loc[TRUE_GENES, "effect"] > 7).all()


def test_plink_covariates():
    folder = CASES / "plink-covariates"
    found, expected = (
        factors(folder / "p.bed", folder / name, k=2).covariates for name in ("c.txt", "twin.txt")
    )
    pd.testing.assert_frame_equal(found, expected)
    assert list(found) == ["PC1", "factor1", "factor2"]


def test_tensorqtl_missing_covariate():
    folder = CASES / "tensorqtl-missing-covariate"
    [warning] = factors(folder / "p.bed", folder / "c.txt", k=2).warnings
    assert "'s5'" in warning and "BED" in warning


def test_apostrophe_in_sample_ids(tmp_path):
    matrix = CASES / "apostrophe-in-sample-ids/matrix.tsv"
    ids = list(pd.read_csv(matrix, sep="\t", index_col=0))
    factors(matrix, k=2).write(tmp_path)
    assert "-Dox1" in ids
    assert list(pd.read_csv(tmp_path / "covariates.tsv", sep="\t", index_col=0)) == ids
    assert list(pd.read_csv(tmp_path / "factors.tsv", sep="\t", index_col=0).index) == ids


@pytest.mark.slow
@pytest.mark.parametrize("ids", [None, ["NA", "-Dox1", "+Dox1", "a b", *map("T{}".format, range(12))]])
def test_the_documented_limma_recipe(tmp_path, run_r, ids):
    folder = CASES / "limma-recipe-padded-ids"
    matrix = pd.read_csv(folder / "m.tsv", sep="\t", index_col=0)
    sheet = pd.read_csv(folder / "s.csv", dtype=str).set_index("sample")
    names = dict(zip(matrix.columns, ids or matrix.columns, strict=True))
    matrix.rename(columns=names).to_csv(tmp_path / "m.csv")
    sheet.rename(names).to_csv(tmp_path / "s.csv")
    result = associate(tmp_path / "m.csv", tmp_path / "s.csv", test="group", method="sva", k=1)
    result.write(tmp_path / "out")
    page = (Path(__file__).parents[2] / "docs/associate.md").read_text()
    (tmp_path / "recipe.R").write_text(re.search("```r\n(.*?)```", page, re.DOTALL)[1])
    effects = run_r(
        "limma",
        "expression <- as.matrix(read.csv('m.csv', row.names = 1, check.names = FALSE));"
        "samples <- read.csv('s.csv', row.names = 1, colClasses = 'character', na.strings = '');"
        "source('recipe.R'); cat(fit$coefficients[, 2])",
    )
    np.testing.assert_allclose(effects, result.table["effect"], atol=1e-9)


def with_holes(values, rng, genes, among, count):
    values = values.round(2)
    for gene in range(genes):
        values[gene, rng.choice(among, count, replace=False)] = np.nan
    return values.T


def test_holes_in_one_group():
    rng = np.random.default_rng(0)
    values = (
        10 + rng.normal(size=(1000, 40)) * 0.5 + rng.normal(size=(1000, 15)) @ rng.normal(size=(15, 40)) * 0.2
    )
    values[900:, :10] += rng.normal(0, 3, (100, 1))
    table = associate(with_holes(values, rng, 200, 10, 8), 1.0 * (np.arange(40) >= 10)).table
    assert table["p"][:200].notna().all()
    assert (table["p"][:200] < 0.01).sum() <= 6  # the 99.5% point of the binomial


def test_holes_shrink_effect():
    rng = np.random.default_rng(0)
    values = (
        10 + rng.normal(size=(1000, 40)) * 0.3 + rng.normal(size=(1000, 6)) @ rng.normal(size=(6, 40)) * 0.4
    )
    values[:20, 20:] += 2
    table = associate(with_holes(values, rng, 20, 40, 10), 1.0 * (np.arange(40) >= 20)).table[:20]
    assert table["effect"].mean() == pytest.approx(2, abs=0.1)
    assert (abs(table["effect"] - 2) < 2.03 * table["se"]).sum() >= 17


def test_holes_scale_by_totals():
    rng = np.random.default_rng(0)
    logs = np.sort(rng.normal(22, 2.5, 2000))[::-1, None] + rng.normal(0, 0.3, (2000, 100))
    logs[:10, 50:] += 2
    values = np.where(rng.random(logs.shape) < 0.05, np.nan, (2**logs).round(1))
    table = associate(values.T, 1.0 * (np.arange(100) >= 50), method="none").table
    assert table["effect"][:10].mean() == pytest.approx(2, abs=0.05)
    assert abs(table["effect"][10:].mean()) < 0.01 and len(calls(table[10:])) <= 3


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce this limit")
def test_memory_cap(tmp_path):
    ids = [f"S{number}" for number in range(12000)]
    pd.DataFrame(np.random.default_rng(0).normal(8, 1, (60, 12000)).round(2), columns=ids).to_csv(
        tmp_path / "m.csv"
    )
    pd.DataFrame({"sample": ids, "group": ["a", "b"] * 6000}).to_csv(tmp_path / "s.csv", index=False)
    command = "import sys; from ccbench.cli import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", command, "associate", "m.csv", "s.csv", "--test", "group", "--out", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3_072_000_000, 3_072_000_000)),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and "GB of memory" in line
