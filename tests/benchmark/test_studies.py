import numpy as np
import pandas as pd
import pytest
from scipy import stats
from workflow_runs import plan

import ccbench
from ccbench.benchmark.jobs import study
from ccbench.benchmark.studies.enrichment import enrichment
from ccbench.errors import InputError


def analyse(folder, **entry):
    planned = plan({"run": "studies", "outdir": str(folder), "studies": [{"name": "a", **entry}]})
    study.run(planned.job("study", "a").spec, planned.layout)
    return {path.stem: pd.read_table(path) for path in (folder / "studies/a").iterdir()}


def test_enrichment_is_fishers_one_sided_test():
    called, symbols = np.arange(100) < 20, [f"g{i}" for i in range(100)]
    [row] = enrichment(called, symbols, {"set": {f"G{i}" for i in range(12, 30)} | {"absent"}}).itertuples()
    assert (row.set_size, row.overlap) == (18, 8)
    assert row.p == pytest.approx(stats.fisher_exact([[8, 12], [10, 70]], alternative="greater").pvalue)


def test_the_simulated_study_gives_up_what_was_planted(tmp_path):
    tables = analyse(tmp_path, simulated=True)
    assert (
        tables["best-factors"].query("method == 'ISVA' and variable != 'conversion'")["adjusted_r2"].min()
        > 0.9
    )
    p = tables["enrichment"].set_index(["method", "role"])["p"]
    assert p["ISVA", "expected"] < 1e-10
    assert p["LR", "confounding"] < 1e-3 < p["ISVA", "confounding"]


@pytest.fixture
def mine(data, files, tmp_path):
    """g0 to g9 are higher in controls, the second level, and g10 to g14 lower. Probe gN measures gene SN."""
    matrix, sheet = data
    matrix.iloc[:10] -= 8.0 * (sheet["group"] == "case").to_numpy()
    matrix.iloc[10:15] += 3.0 * (sheet["group"] == "case").to_numpy()
    sheet["dose"] = matrix.iloc[100:].mean()
    matrix.to_csv(files[0], sep="\t")
    sheet.to_csv(files[1], sep="\t")
    pd.DataFrame({"symbol": [f"S{i}" for i in range(300)]}, matrix.index)[::-1].to_csv(
        tmp_path / "probes.csv"
    )
    sets = {"rise": range(10), "fall": range(10, 15), "mixed": range(8, 40)}
    lines = ["\t".join([name, "-", *(f"S{i}" for i in members)]) for name, members in sets.items()]
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    paths = {"gene_sets": str(tmp_path / "sets.gmt"), "probe_map": str(tmp_path / "probes.csv")}
    return {
        "matrix": files[0],
        "samples": files[1],
        "test": "group",
        "confounders": ["dose", "stage"],
    } | paths


@pytest.mark.parametrize(("direction", "overlaps"), [("up", [10, 0]), ("down", [0, 5]), ("both", [10, 5])])
def test_a_direction_keeps_the_calls_that_go_that_way(tmp_path, mine, direction, overlaps):
    rows = analyse(tmp_path, **mine, direction=direction, methods="none")["enrichment"].query(
        "method == 'LR'"
    )
    assert rows["overlap"].tolist()[:2] == overlaps
    assert rows["p"].tolist() == pytest.approx(
        stats.hypergeom.sf(rows["overlap"] - 1, 300, [10, 5, 32], rows["tested"]), rel=1e-9, abs=0
    )


def test_each_method_calls_what_associate_does(tmp_path, mine, data):
    design = {"test": "group", "formula": "~ group + log(age)"}
    entry = mine | design | {"q": 0.6, "methods": [{"name": "pca", "k": 1}, "logo-auto"]}
    rows = analyse(tmp_path, **entry)["enrichment"].drop_duplicates("method").set_index("method")
    asked = {
        "LR": {"method": "none"},
        "LR+CFs": {"method": "none", "adjust": ["dose", "stage"]},
        "SVA": {"method": "sva", "k": 2},
        "pca": {"method": "pca", "k": 1},
        "logo-auto": {"confounders": ["dose", "stage"]},
    }
    expected = [
        (ccbench.associate(*data, **design, **each).table["q"] < 0.6).sum() for each in asked.values()
    ]
    assert rows.loc[list(asked), "calls"].tolist() == expected
    assert len(set(expected[:4])) == 4
    assert rows["covariates"][:3].tolist() == [0, 2, 2]


def test_a_gene_in_an_expected_and_a_confounding_set_counts_in_neither(tmp_path, mine):
    table = analyse(tmp_path, **mine, expected_sets="rise", confounding_sets="mixed")["enrichment"]
    rows = table.query("method == 'LR'")[["gene_set", "role", "set_size"]]
    assert rows.to_numpy().tolist() == [["rise", "expected", 8], ["mixed", "confounding", 30]]


def test_the_best_factor_and_the_components_shares_are_right(tmp_path, mine, data):
    tables = analyse(tmp_path, **mine, methods="none")
    values = data[0].sub(data[0].mean(axis=1), axis=0)
    variances = np.linalg.svd(values, compute_uv=False) ** 2
    shares = tables["components"]["share"]
    assert shares.tolist() == pytest.approx(variances[: len(shares)] / variances.sum())
    factors = ccbench.associate(*data, test="group", method="sva", k=2).factors
    best = tables["best-factors"].set_index(["method", "variable"])["r2"]
    assert best["SVA", "dose"] == pytest.approx((factors.corrwith(data[1]["dose"]) ** 2).max())
    assert set(best.index.get_level_values("variable")) == {"dose", "stage"}


def test_a_failed_fit_is_a_row_with_its_reason(tmp_path, mine):
    rows = analyse(tmp_path, **mine | {"confounders": [], "methods": ["voom", "pca"]})["enrichment"]
    failed = rows.set_index("method")["error"].dropna()
    assert (list(failed.index), failed["voom"]) == (["SVA*", "ISVA", "voom"], "voom needs raw counts")
    assert rows.query("method == 'pca'")["calls"].notna().all()


def test_several_contrasts_have_a_row_each(tmp_path, mine):
    entry = mine | {"test": "stage", "contrast": ["II,I", "III,I"], "confounders": "dose", "direction": "up"}
    assert list(analyse(tmp_path, **entry)["enrichment"]["method"].unique()[:2]) == ["LR, II-I", "LR, III-I"]


@pytest.fixture
def sotiriou(shared_dir):
    folder = shared_dir / "data/breast_sotiriou2003"
    files = {"matrix": "expression.tsv.gz", "samples": "samples.tsv", "gene_sets": "../genesets/sets.gmt"}
    return {key: str(folder / name) for key, name in files.items()} | {
        "test": "grade",
        "confounders": ["er", "size_cm"],
    }


def test_grade_goes_with_the_cell_cycle_in_real_tumours(tmp_path, shared_dir, sotiriou):
    probes = str(shared_dir / "data/breast_sotiriou2003/genes.tsv")
    tables = analyse(tmp_path, **sotiriou, probe_map=probes, expected_sets="REACTOME_CELL_CYCLE")
    assert tables["enrichment"].set_index("method")["p"]["LR"] < 1e-5


def test_probes_with_no_map_are_refused(tmp_path, sotiriou):
    with pytest.raises(InputError, match="give a `probe_map`"):
        analyse(tmp_path, **sotiriou)
