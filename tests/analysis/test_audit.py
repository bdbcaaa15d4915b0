import numpy as np
import pandas as pd
import pytest

from ccbench import InputError, associate, audit


def noise(samples=30, genes=400, seed=0):
    """A genes x samples matrix with no structure, and a sheet with two groups."""
    ids = [f"s{number}" for number in range(samples)]
    values = np.random.default_rng(seed).normal(8, 1, (genes, samples))
    sheet = pd.DataFrame({"group": np.arange(samples) % 2}, ids)
    return pd.DataFrame(values, [f"g{number}" for number in range(genes)], ids), sheet


@pytest.mark.slow
def test_pure_noise_is_not_blamed_for_a_planted_confounder(tmp_path):
    result = audit(*noise(genes=2000), test="group", methods=["none"], replicates=10, cores=1)
    [row] = result.verdicts.to_dict("records")
    assert result.resembles in ("no effect", "sparse")  # the default makes a call in one such study in 20
    assert result.recommended == "none"
    assert (row["resembled"], row["if_confounded"], row["verdict"]) == ("calibrated", "inflated", "inflated")
    assert row["as_is_fpr"] < 0.015 < 0.3 < row["if_confounded_fpr"]
    assert result.table.query("part == 'if_confounded'")["replicates"].sum() <= 13  # of 50

    written = {path.name for path in result.write(tmp_path)}
    assert written == {"audit.tsv", "verdicts.tsv", "report.html"}
    assert "If a confounder were added" in (tmp_path / "report.html").read_text()


def test_a_dense_study_gets_a_method_that_keeps_its_effects():
    matrix, sheet = noise()
    matrix += np.outer(np.random.default_rng(1).normal(0, 1, 400), sheet["group"])
    methods = ["cate", "logo", "logo-auto"]
    result = audit(matrix, sheet, test="group", methods=methods, replicates=2, cores=1)
    assert (result.resembles, result.recommended) == ("dense", "logo-auto")
    calls = [
        (associate(matrix, sheet, test="group", method=name).table["q"] < 0.05).sum() for name in methods
    ]
    assert result.verdicts["real_calls"].tolist() == calls


@pytest.mark.slow
def test_a_recorded_batch_that_goes_with_x_makes_the_tie_part_of_the_data():
    matrix, sheet = noise(40)
    sheet["batch"] = np.where((sheet["group"] == 1) != (np.arange(40) < 6), "a", "b")
    matrix += np.outer(np.random.default_rng(1).normal(0, 2, 400), sheet["batch"] == "a")
    result = audit(matrix, sheet, test="group", methods=["none", "logo-auto"], replicates=2, cores=1)
    assert (result.resembles, result.recommended) == ("tied to PCs", "logo-auto")
    assert "follows batch" in result.verdict
    assert result.verdicts["as_is_fpr"][0] > 0.1


def test_methods_that_cannot_be_judged_are_left_out_or_reported(data, tmp_path):
    (broken := tmp_path / "Broken.py").write_text("def fit(study, k): raise ValueError('no luck')")
    methods = ["pca", "cate", "voom", str(broken)]
    result = audit(*data, test="stage", methods=methods, replicates=2, cores=1)
    assert result.verdicts["method"].tolist() == ["pca", str(broken)]
    assert result.verdicts["failed"].tolist() == [0, 18]
    assert all(f"Left out {name}" in " ".join(result.notes) for name in ("cate", "voom"))
    assert "no luck" in result.warnings[-1]
    assert result.recommended != str(broken)
    with pytest.raises(InputError, match="raw counts"):
        audit(*data, test="group", methods="voom")


@pytest.mark.slow
def test_plug_ins_run_in_workers_and_the_core_count_changes_nothing(data, tmp_path, monkeypatch):
    (tmp_path / "Mine.py").write_text("def fit(study, k): return {'factors': None}")
    monkeypatch.chdir(tmp_path)
    methods = ["none", "Mine.py:fit", "logo"]
    one, two = (audit(*data, test="group", methods=methods, replicates=6, cores=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.table, two.table, check_exact=True)
    fpr = two.table.pivot(index="scenario", columns="method", values="fpr")
    np.testing.assert_array_equal(fpr["Mine.py:fit"], fpr["none"])
    two.write(tmp_path / "out")


@pytest.mark.slow
def test_a_real_knock_out_is_dense_and_its_signal_counts_against_no_method(shared_dir):
    folder = shared_dir / "data" / "yeast_snf2"
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t", index_col=0).query("bad_replicate == 0")
    sheet = sheet.groupby("mutant").sample(3, random_state=1)[["mutant"]]
    result = audit(folder / "expression.tsv.gz", sheet, test="mutant", methods=["logo", "logo-auto"], cores=1)
    assert (result.resembles, result.recommended) == ("dense", "logo-auto")
    assert (result.verdicts["as_is_fpr"] < 0.015).all()
