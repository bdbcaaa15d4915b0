import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import stats
from workflow_runs import Project, shipped

from ccbench.cli import main
from ccbench.errors import FitError


def test_tables_have_the_public_columns_and_say_what_made_them(fitted):
    metrics, summary = fitted.read(), pd.read_parquet(fitted.results / "summary.parquet")
    public = "experiment replicate method k sigma_x2 causal_fraction sigma_u2 rho2 threshold"
    public += " fpr tpr fdp seconds error"
    assert set(public.split()) <= set(metrics.columns)
    assert set(metrics["threshold"]) == {"p=0.01", "p=0.001", "q=0.01", "q=0.05"}
    about = json.loads(pq.read_schema(fitted.results / "metrics.parquet").metadata[b"ccbench"])
    assert (about["format_version"], about["config"]["samples"]) == (1, 30)

    where = "method == 'sva' and rho2 == 0.5 and threshold == 'p=0.01'"
    [row] = summary.query(where).itertuples()
    assert (row.rmse, row.rmse_se) == pytest.approx(
        [f(metrics.query(where)["rmse"]) for f in (np.mean, stats.sem)]
    )


def test_a_requested_dataset_gives_the_recorded_score(fitted):
    fitted.make("datasets/tiny-2-1/expression.tsv")
    folder = fitted.results / "datasets/tiny-2-1"
    y, samples, truth = (
        pd.read_table(folder / f"{name}.tsv", index_col=0) for name in ("expression", "samples", "truth")
    )
    slopes = np.polyfit(samples["x"], y.T, 1)[0]
    recorded = fitted.read().query("cell == 2 and replicate == 1 and method == 'none'")["rmse"].iloc[0]
    assert np.sqrt(np.mean((slopes - truth["effect"]) ** 2)) == pytest.approx(recorded)


def test_init_writes_copies_and_overwrites_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert main(["init", str(tmp_path)]) == 0
    assert "executor: slurm" in (tmp_path / "slurm/config.yaml").read_text()
    (tmp_path / "ccbench.yaml").write_text("seed: 5")
    assert main(["init", str(tmp_path)]) == 2
    assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "ccbench.yaml").read_text() == "seed: 5"


@pytest.mark.slow
def test_every_kind_of_figure_is_made_with_its_table(tmp_path):
    project = Project(tmp_path)
    names = ["local", "isva", "stress", "correlated"]
    project.edit(
        run=[*names, "theory", "studies"],
        formats=["png"],
        theory={"replicates": 2, "draws": 2},
        experiments={
            "local": {
                "replicates": 3,
                "methods": ["none", "pca"],
                "fit_k": 3,
                "grid": {"k": [1, 2], "gene_share": 0.9},
            },
            "isva": {"replicates": 5, "genes": 600, "grid": {"ratio": 4}},
            "stress": {"panels": shipped("config.yaml")["experiments"]["stress"]["panels"][:2]},
            "correlated": {"grid": {"rho2": [0, 0.9], "sigma_u2": 0.1}},
        },
    )
    del project.config["experiments"]["tiny"]
    project.make()
    figures = sorted((project.results / "figures").glob("*.png"))
    assert len(figures) == 20
    report = (project.results / "report.html").read_text()
    for figure in figures:
        assert len(pd.read_table(figure.with_suffix(".tsv"))) > 0
        assert f'id="{figure.stem}"' in report
    assert 'src="http' not in report
    claims = pd.read_table(project.results / "claims.tsv")
    assert set(claims["verdict"]) == {"not run at the paper's size"}
    assert claims.query("source == 'Dahl S2'")["value"].notna().all()


def test_a_bug_in_a_method_fails_the_job(project, monkeypatch):
    monkeypatch.setattr("ccbench.methods.pca.unsupervised", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        project.metrics()


@pytest.mark.slow
def test_a_failed_fit_costs_one_fit_and_is_reported(project, monkeypatch):
    def fail_once(study, k):
        monkeypatch.undo()
        raise FitError(f"<b>no luck</b> with {study.n_samples} samples and K = {k}")

    monkeypatch.setattr("ccbench.methods.pca.unsupervised", fail_once)
    project.edit(formats=["png"]).make()
    metrics = project.read().query("threshold == 'p=0.01'")
    assert list(metrics["method"][metrics["error"].notna()]) == ["pca"]
    assert metrics["fpr"].isna().sum() == 1
    assert pd.read_table(project.results / "figures/tiny.tsv").query("metric == 'fpr'")["failed"].sum() == 1
    report = (project.results / "report.html").read_text()
    assert "1 of 12 fits failed" in report
    assert "&lt;b&gt;no luck" in report
