import json
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import ccbench
from ccbench import associate
from ccbench.cli import main


@pytest.fixture
def batched():
    """Forty samples in two batches that go with the group. Thirty genes respond to the group."""
    rng = np.random.default_rng(0)
    ids = [f"s{number}" for number in range(40)]
    treated, late = np.repeat([0, 1], 20), np.repeat([0, 1, 0, 1], [16, 4, 4, 16])
    sheet = pd.DataFrame(
        {"group": np.where(treated, "treated", "control"), "it's when": np.where(late, "b", "a")}, ids
    )
    effect, loading = np.where(np.arange(1000) < 30, 3.0, 0), rng.normal(0, 1.2, 1000)
    values = 8 + rng.normal(size=(1000, 40)) + np.outer(effect, treated) + np.outer(loading, late)
    return pd.DataFrame(values, [f"g{number}" for number in range(1000)], ids), sheet


def test_the_table_has_both_readings_and_labels_each_gene(batched):
    matrix, sheet = batched
    result = associate(matrix.assign(symbol=matrix.index.str.upper()), sheet, test="group")
    table = result.table
    for column in ("effect", "se", "p", "q"):
        np.testing.assert_array_equal(table[column], table[f"specific_{column}"])
    specific, total = table["specific_q"] < 0.05, table["total_q"] < 0.05
    assert list(table["evidence"]) == list(np.select([specific, total], ["specific", "shared"], ""))
    assert f"{specific.sum()} specific, {(total & ~specific).sum()} shared" in result.headline
    assert specific[:30].all() and specific[30:].sum() <= 4 and total.sum() > 200
    np.testing.assert_allclose(table["mean"], matrix.mean(axis=1))
    np.testing.assert_allclose(table["bh"], stats.false_discovery_control(table["p"]))
    assert table["symbol"].iloc[3] == "G3" and result.warnings == ()


@pytest.mark.parametrize("design", [[], ["--formula", "~ group"]])
def test_the_printed_command_runs_and_leaves_the_calls_that_it_promised(
    batched, design, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for frame, name in zip(batched, ("my matrix.csv", "s.csv"), strict=True):
        frame.to_csv(name)
    arguments = ["my matrix.csv", "s.csv", "--test", "group", *design, "--seed", "3", "--out", "first"]
    assert main(["associate", *arguments]) == 0
    [command] = [line for line in capsys.readouterr().out.splitlines() if "ccbench associate" in line]
    assert main(shlex.split(command)[1:]) == 0
    settings = json.loads((tmp_path / "adjusted/run.json").read_text())["settings"]
    assert list(settings["adjust"]) == ["it's when"] and settings["seed"] == 3
    before, after = (pd.read_csv(f"{name}/results.tsv", sep="\t") for name in ("first", "adjusted"))
    left = ((before["evidence"] == "shared") & (after["uncorrected_q"] < 0.05)).sum()
    assert associate(*batched, test="group").pattern["left"]["it's when"] == pytest.approx(left, abs=2)


def test_the_defaults_factors_give_its_effects_in_least_squares(batched):
    result = associate(*batched, test="group")
    matrix, sheet = batched
    again = associate(
        matrix, sheet.join(result.factors), test="group", adjust=list(result.factors), method="none"
    ).table
    np.testing.assert_allclose(again["effect"], result.table["effect"], atol=0.1)


def test_a_batch_that_equals_the_group_is_named_and_no_command_is_offered(batched):
    matrix, sheet = batched
    result = associate(matrix, sheet[["group"]].assign(plate=sheet["group"].str[0]), test="group")
    assert "plate determines group" in result.headline and not result.next_command


@pytest.mark.parametrize("method", ["logo-auto", "sva", "cate", "ice-reml", "none"])
def test_the_corrected_matrix_has_the_fits_effects_and_loses_the_batch(batched, method):
    matrix, sheet = batched
    result = associate(matrix, sheet, test="group", method=method)
    pd.testing.assert_frame_equal(result.normalised, matrix, check_names=False)
    corrected, treated = result.corrected, sheet["group"] == "treated"
    np.testing.assert_allclose(corrected.mean(axis=1), matrix.mean(axis=1))
    difference = corrected.loc[:, treated].mean(axis=1) - corrected.loc[:, ~treated].mean(axis=1)
    np.testing.assert_allclose(difference, result.table["effect"], atol=1e-8)
    design = np.column_stack([np.ones(40), treated, sheet["it's when"] == "b"])
    before, after = (np.linalg.lstsq(design, values.T)[0] for values in (matrix, corrected))
    kept = (after[2] @ before[2] / (before[2] @ before[2])) ** 2
    assert kept == pytest.approx(1) if method == "none" else kept < 0.01


def test_when_the_total_reading_leads_the_corrected_matrix_keeps_each_samples_place_on_the_signature():
    rng = np.random.default_rng(1)
    x, batch = np.repeat([0.0, 1.0], 20), np.tile([0.0, 1.0], 20)
    programme, signature, loading = x + rng.normal(0, 0.2, 40), rng.normal(0, 2, 800), rng.normal(0, 2, 800)
    values = rng.normal(size=(40, 800)) + np.outer(programme, signature) + np.outer(batch, loading)
    result = associate(values, x)
    assert result.fit.lead.reading == "total" and result.factors.empty
    corrected = result.corrected.to_numpy().T
    assert np.std(corrected @ loading / (loading @ loading)) < 0.1 * batch.std()
    assert np.polyfit(programme - x, corrected @ signature / (signature @ signature) - x, 1)[0] > 0.8


def test_several_contrasts_give_a_row_each_in_order_and_the_matrices_are_written(data, files, tmp_path):
    contrasts = ["--contrast", "III,I", "--contrast", "II,I"]
    assert (
        main(["associate", *files, "--test", "stage", *contrasts, "--matrices", "--out", str(tmp_path)]) == 0
    )
    table = pd.read_csv(tmp_path / "results.tsv", sep="\t")
    assert list(table["contrast"]) == ["III-I"] * 300 + ["II-I"] * 300
    corrected = pd.read_csv(tmp_path / "corrected.tsv.gz", sep="\t", index_col=0)
    means = corrected.T.groupby(data[1]["stage"]).mean()
    np.testing.assert_allclose(
        table["effect"], np.r_[means.loc["III"], means.loc["II"]] - np.tile(means.loc["I"], 2)
    )


def test_delta_beta_is_the_difference_of_mean_beta_values(data):
    matrix, sheet = data
    betas = special.expit((matrix - 8) / 2)
    table = associate(betas, sheet, test="group", transform="logit", method="none").table
    means = betas.clip(0.001, 0.999).T.groupby(sheet["group"]).mean()
    np.testing.assert_allclose(table["delta_beta"], means.loc["control"] - means.loc["case"], atol=1e-10)


def test_a_notebook_gets_a_summary_and_plots(batched):
    matrix, sheet = batched
    result = associate(matrix, sheet.rename(columns={"group": "<b>"}), test="<b>")
    assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()
    assert result.plot("heatmap")._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ccbench.InputError, match="Did you mean 'volcano'"):
        result.plot("vulcano")


def test_a_method_says_when_it_is_unfit_or_unfinished(data):
    matrix, sheet = data
    assert "needs at least" in associate(matrix.iloc[:, :6], sheet, test="group", method="cate", k=1).headline
    assert "needs at least" not in associate(matrix.iloc[:, :6], sheet, test="group").headline
    stopped = associate(*data, test="group", method="cate", k=2, options={"iterations": 1})
    assert "had not converged" in " ".join(stopped.warnings)
    assert "Do not use them as covariates" in " ".join(stopped.notes)


def test_none_stands_for_a_default_and_the_record_is_complete(data, tmp_path):
    controls = list(data[0].index[100:])
    result = associate(
        *data, test="group", method="ruv4", adjust=None, confounders=None, seed=np.int64(1), controls=controls
    )
    result.write(tmp_path)
    settings = json.loads((tmp_path / "run.json").read_text())["settings"]
    assert (settings["adjust"], settings["controls"], settings["seed"]) == ({}, controls, 1)
    assert {"associate", "audit", "factors"} <= set(dir(ccbench)) and ccbench.__version__[0].isdigit()
