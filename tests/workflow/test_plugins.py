"""Methods, metrics and recipes that a config brings."""

import shutil

import numpy as np
import pandas as pd
import pytest
from workflow_runs import Project, plan, refitted, tiny_grid

from ccbench.errors import InputError

FILES = {
    "mine.py": """
        from helper import components
        from ccbench.study import Factors

        def fit(study, k, fewer=0):
            return Factors(components(study.expression, k - fewer))
        """,
    "helper.py": """
        import numpy as np

        def components(y, k):
            return np.linalg.svd(y - y.mean(axis=0), full_matrices=False)[0][:, :k]
        """,
    "theirs.R": """
        source("shared.R")
        fit <- function(Y, x, covariates, k) list(factors = components(Y, k))
        """,
    "shared.R": "components <- function(Y, k) prcomp(Y)$x[, seq_len(k), drop = FALSE]\n",
    "scores.py": "def small(fit, truth):\n    return (fit.p < 0.01).sum()\n",
    "recipes.py": """
        def simulate(scenario, background, rng):
            x, effect = rng.normal(size=len(background)), 0 * background[0]
            effect[:7] = 50
            return {"expression": background + x[:, None] * effect, "x": x, "effect": effect}
        """,
}
MINE, THEIRS = {"name": "Mine", "python": "mine.py:fit"}, {"name": "theirs", "r": "theirs.R"}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project").write(FILES).edit(tiny_grid(rho2=0.5), methods=["pca", MINE])


def edit(project, name, old, new):
    project.write({name: (project.folder / name).read_text().replace(old, new)})


def rmse(metrics, method):
    return metrics.loc[metrics["method"] == method, "rmse"].to_numpy()


def test_editing_a_file_that_a_method_imports_redoes_its_fits_alone(project):
    before = project.metrics()
    np.testing.assert_allclose(rmse(before, "Mine"), rmse(before, "pca"))
    edit(project, "helper.py", ":k]", ":1]")
    after = project.metrics()
    assert list(refitted(before, after)["method"]) == ["Mine"] * 2
    assert not np.allclose(rmse(after, "Mine"), rmse(after, "pca"))

    project.folder = project.folder.rename(project.folder.with_name("moved"))
    assert refitted(after, project.metrics()).empty


@pytest.mark.slow
def test_a_plugin_is_named_again_with_options_and_joins_the_built_in_experiments(project, monkeypatch):
    methods = [{"name": "pca", "k": 1}, {"name": "mine", "label": "one", "options": {"fewer": 1}}]
    metrics = project.edit(experiments={"tiny": {"methods": methods}}).metrics()
    assert set(metrics["method"]) == {"pca", "one"}
    np.testing.assert_allclose(rmse(metrics, "one"), rmse(metrics, "pca"))
    monkeypatch.chdir(project.folder)
    for grid in plan({"methods": ["pca", MINE]}).grids:
        assert [entry.id for entry in grid.methods].count("Mine") == 1, grid.name


def test_a_failure_is_a_row_with_its_reason_and_is_not_cached(project):
    edit(project, "mine.py", "    return", "    open('licence.txt').close()\n    return")
    assert project.metrics().query("method == 'Mine'")["error"].str.contains("FileNotFoundError").all()
    project.write({"licence.txt": ""})
    assert project.edit(replicates=3).metrics()["error"].isna().all()


def test_a_plugin_edited_during_its_job_caches_nothing(project):
    edit(
        project,
        "mine.py",
        "    return",
        "    print('#', file=open('helper.py', 'a', buffering=1))\n    return",
    )
    with pytest.raises(InputError, match=r"helper\.py changed while the workflow ran"):
        project.metrics()
    assert not any(project.results.rglob("*.npz"))


@pytest.mark.slow
def test_a_metric_and_a_recipe_reach_the_tables_and_redo_what_they_touch(project):
    project.edit(tiny_grid(recipe=["global", "Seven"]), methods=["none"])
    before = project.edit(
        metrics={"small": "scores.py:small"}, recipes={"seven": "recipes.py:simulate"}
    ).metrics()
    at_p = before.query("threshold == 'p=0.01'")
    assert list(at_p["small"]) == list(at_p["calls"])
    seven = at_p.query("recipe == 'seven'")
    np.testing.assert_allclose(seven["calls"], 7 + 193 * seven["fpr"])
    summary = pd.read_parquet(project.results / "summary.parquet").query("recipe == 'seven'")
    assert set(summary["small"]) == {seven["small"].mean()}

    edit(project, "recipes.py", "50", "40")
    assert set(refitted(before, project.metrics())["recipe"]) == {"seven"}
    edit(project, "scores.py", "0.01", "2")
    assert set(project.metrics()["small"]) == {200}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_python_and_r_reach_the_figures_through_snakemake_and_follow_a_sourced_file(project):
    project.edit(methods=["pca", MINE, THEIRS], metrics={"small": "scores.py:small"}, formats=["png"])
    project.edit(experiments={"tiny": {"figures": {"tiny": {"rows": ["fpr", "small"]}}}}).run("--cores", 2)
    before = project.read()
    np.testing.assert_allclose(rmse(before, "theirs"), rmse(before, "pca"))
    for figure in ("tiny", "overview"):
        assert set(pd.read_table(project.results / f"figures/{figure}.tsv")["method"]) == {
            "pca",
            "Mine",
            "theirs",
        }
    edit(project, "shared.R", "seq_len(k)", "1")
    project.run("results/metrics.parquet")
    assert list(refitted(before, project.read())["method"]) == ["theirs"] * 2
