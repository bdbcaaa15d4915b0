import json

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from scan.crosses import cross

from ccbench import InputError
from ccbench.analysis.factoring.steps import factors
from ccbench.analysis.scanning import steps
from ccbench.analysis.scanning.steps import scan

EXPRESSION, GENOTYPES, POSITIONS = cross(n_samples=60, n_genes=400)
GENOTYPES.iloc[::7, ::9] = np.nan
GENES, MARKERS = POSITIONS[:400], POSITIONS[400:]


@pytest.fixture(scope="module")
def clean():
    return scan(EXPRESSION, GENOTYPES, positions=POSITIONS)


def assert_same(result, other):
    assert len(result.pairs) > 20
    pd.testing.assert_frame_equal(result.pairs, other.pairs, rtol=1e-3)
    pd.testing.assert_frame_equal(
        result.cis.drop(columns=["gene_p", "q"]),
        other.cis.drop(columns=["gene_p", "q"]),
        rtol=1e-3,
        atol=1e-4,
    )


@pytest.fixture
def plink(tmp_path):
    shuffled = GENOTYPES.sample(frac=1, axis=1, random_state=0)
    names = {
        "iid": shuffled.columns,
        "sid": shuffled.index,
        "chromosome": MARKERS["chr"],
        "bp_position": MARKERS["pos"],
    }
    to_bed(
        tmp_path / "all.v1.bed",
        shuffled.to_numpy(copy=True).T,
        {key: list(value) for key, value in names.items()},
    )
    return tmp_path / "all.v1.bed"


def test_plink_files_by_name_or_stem(clean, plink):
    for path in (plink, plink.with_suffix("")):
        assert_same(scan(EXPRESSION, path, positions=GENES), clean)


@pytest.mark.parametrize(
    ("suffix", "change", "message"),
    [
        (".bed", lambda content: content[:-9], "not a PLINK 1 file"),
        (".bed", lambda _: b"chr1\t1\t2\n", "not a PLINK 1 file"),
        (".fam", lambda content: content.replace(b" s", b" t"), "no sample IDs in common"),
        (".fam", lambda content: content.replace(b" s1 ", b" s2 "), "duplicate sample IDs"),
        (".bim", lambda content: content[:-5], "six fields"),
        (".bim", lambda _: b"", "cannot be read"),
    ],
)
def test_damaged_plink_files(plink, suffix, change, message):
    plink.with_suffix(suffix).write_bytes(change(plink.with_suffix(suffix).read_bytes()))
    with pytest.raises(InputError, match=message):
        scan(EXPRESSION, plink)


def test_a_table_in_another_order_with_its_own_positions_and_a_bed_file(clean, tmp_path):
    table = MARKERS.join(GENOTYPES.iloc[:, ::-1].fillna(-9).assign(stranger=1))
    table.to_csv(tmp_path / "dosages.csv")
    bed = pd.DataFrame(
        {"#chr": "chr" + GENES["chr"].astype(str), "start": GENES["pos"] - 1, "end": GENES["pos"]}
    )
    bed.assign(gene_id=bed.index).join(EXPRESSION).to_csv(tmp_path / "genes.bed", sep="\t", index=False)
    assert_same(scan(tmp_path / "genes.bed", tmp_path / "dosages.csv"), clean)


def test_samples_without_genotypes_are_dropped_before_anything_is_estimated():
    fewer = GENOTYPES.iloc[:, 3:]
    result = scan(EXPRESSION, fewer, positions=POSITIONS)
    assert_same(result, scan(EXPRESSION.iloc[:, 3:], fewer, positions=POSITIONS))
    assert "Dropped 3 samples with no genotypes" in " ".join(result.notes)
    assert "'s0', 's1', 's2'" in factors(EXPRESSION, genotypes=fewer, k=2).warnings[0]


def test_arrays(clean):
    result = scan(EXPRESSION.to_numpy().T, GENOTYPES.to_numpy().T)
    np.testing.assert_allclose(result.pairs["p"], clean.pairs["p"], rtol=1e-3)
    assert result.cis is None and "location" not in result.pairs


def test_covariates_remove_population_structure():
    rng = np.random.default_rng(0)
    north = np.arange(60) % 2
    genotypes = pd.DataFrame(
        rng.binomial(2, 0.1 + 0.7 * north, (50, 60)), GENOTYPES.index[:50], GENOTYPES.columns
    )
    expression = EXPRESSION + np.outer(rng.normal(0, 3, 400), north)
    assert len(scan(expression, genotypes).hotspots) > 40
    population = pd.DataFrame({"population": np.where(north, "north", "south")}, EXPRESSION.columns)
    result = scan(expression, genotypes, population)
    assert result.hotspots.empty and len(result.pairs) < 3


@pytest.mark.parametrize(("top", "expected"), [(2, 2), (1, 3)])
def test_the_allele_frequency_allows_for_haploids(top, expected):
    carriers = np.array([0, 2, 3, 6, 30, 58])
    genotypes = pd.DataFrame(np.arange(60) < carriers[:, None], list("abcdef"), EXPRESSION.columns).astype(
        float
    )
    genotypes.iloc[4, 0] = top
    assert scan(EXPRESSION, genotypes).settings["markers"] == expected + (top == 2)


def test_the_window_runs_from_both_ends_of_a_gene():
    places = pd.DataFrame(
        {
            "Chromosome": ["chr1", "1", "2"],
            "start": [6_000_101, 3_000_102, 1],
            "end": [3_000_101, 5_999_900, 1],
        },
        pd.Index(["g0", "g1", "g2"], name="gene"),
    )
    pairs = scan(EXPRESSION, MARKERS.join(GENOTYPES), positions=places, window=100, threshold=1).pairs
    assert pairs.query("location == 'cis'")[["marker", "gene"]].sum(axis=1).tolist() == [
        "m1g0",
        "m2g0",
        "m20g2",
    ]
    assert set(pairs.query("gene == 'g3'")["location"]) == {""}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"genotypes": GENOTYPES.add_prefix("other")}, "genotypes: .* no sample IDs in common[^-]*$"),
        ({"genotypes": GENOTYPES.replace({0: "AA", 1: "AB", 2: "BB"})}, "numbers"),
        ({"genotypes": GENOTYPES.fillna(-1)}, "give --no-call=-1$"),
        ({"genotypes": "calls.vcf.gz"}, "--make-bed"),
        ({"genotypes": GENOTYPES - 1}, "genotypes: "),
        ({"genotypes": GENOTYPES * 2}, "genotypes: "),
        ({"genotypes": GENOTYPES.to_numpy().T}, "both as arrays"),
        ({"genotypes": GENOTYPES.iloc[:, :8]}, "residual degrees of freedom"),
        ({"genotypes": (GENOTYPES > 1) * 2.0, "maf": 0.5}, "none of the 80 markers"),
        ({"positions": GENES}, "no marker has a position"),
        ({"positions": POSITIONS.set_axis(["a", "b"], axis=1)}, "need a header"),
        ({"positions": POSITIONS.assign(pos=POSITIONS["pos"] / 1e6)}, "whole base pairs"),
        ({"positions": pd.concat([GENES.assign(chr="I"), MARKERS])}, "share no chromosome"),
        ({"positions": pd.concat([POSITIONS, GENES[:1] + 1])}, "two places for 'g0'"),
        ({"threshold": 5}, "threshold"),
        ({"maf": 5}, "maf"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(InputError, match=message):
        scan(**{"expression": EXPRESSION, "genotypes": GENOTYPES} | changes)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(steps, "available_memory", lambda: 100_000)
    with pytest.raises(InputError, match="Lower --threshold"):
        scan(EXPRESSION, GENOTYPES, threshold=0.5)


def test_files(tmp_path):
    result = scan(
        EXPRESSION, GENOTYPES.rename({"m70": "<b>$x"}), positions=POSITIONS.rename({"m70": "<b>$x"})
    )
    written = result.write(tmp_path)
    assert [path.name for path in written] == ["pairs.parquet", "hotspots.tsv", "cis.tsv", "report.html"]
    assert list(pd.read_parquet(written[0]))[:6] == ["marker", "gene", "effect", "se", "p", "evidence"]
    assert pd.read_csv(written[1], sep="\t")["marker"].tolist() == ["<b>$x"]
    page = written[3].read_text()
    assert "&lt;b&gt;$x" in page and "<b>" not in page and "Population structure" in page
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["tests"] == 400 * 80
    scan(EXPRESSION, GENOTYPES, threshold=1e-300).write(tmp_path)
    assert pd.read_parquet(written[0]).empty and not written[2].exists()
