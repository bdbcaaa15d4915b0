"""A config gets the result that it asks for, or a message before any job."""

import numpy as np
import pandas as pd
import pytest
from workflow_runs import ROOT, TINY, plan, settings, shipped, tiny_grid

from ccbench.benchmark.config.layers import Layer
from ccbench.cli import main
from ccbench.errors import InputError

PAPER = Layer("paper.yaml", shipped("paper.yaml"))


@pytest.fixture
def typed(tmp_path):
    def layer(text, name="ccbench.yaml", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return Layer.read(tmp_path / name)

    return layer


def own(name, **experiment):
    return {"run": [name], "samples": 60, "experiments": {name: {"grid": {"k": 2}, **experiment}}}


def test_the_shipped_configs_need_no_note():
    for layers in ([], [PAPER], [PAPER, Layer.read(ROOT / "config/published.yaml")], [TINY], [own("mine")]):
        assert settings(*layers)[1] == []


def test_an_experiment_with_a_built_in_name_extends_it_and_says_so():
    config, notes = settings(own("small"))
    assert config.experiments["small"].samples == 20
    assert "extends the built-in experiment 'small', which keeps its samples, genes" in notes[0]
    assert "grid.sigma_u2" in notes[0]


def test_replace_starts_an_experiment_afresh():
    assert settings(own("small", replace=True))[1] == []
    assert plan(own("small", replace=True)).grids[0].cells == plan(own("mine")).grids[0].cells


def test_what_is_deleted_from_the_copy_that_init_wrote_stays_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    main(["init", str(tmp_path / "new")])
    copy = Layer.read(tmp_path / "new/ccbench.yaml")
    assert settings(copy) == settings()
    del copy.values["experiments"]["global"]["grid"]["x"], copy.values["experiments"]["local"]["replicates"]
    del copy.values["experiments"]["growth"]
    experiments = settings(copy)[0].experiments
    assert "x" not in experiments["global"].grid
    assert experiments["local"].replicates is None
    assert "growth" not in experiments.keys() | settings(copy, PAPER)[0].experiments.keys()


@pytest.mark.parametrize("run", ["correlated", "all"])
def test_a_misspelt_experiment_is_refused(run):
    with pytest.raises(InputError, match=r"'corelated' is no built-in .* Did you mean 'correlated'\?"):
        settings({"run": run, "experiments": {"corelated": {"replicates": 50}}})


def test_an_experiment_that_is_never_run_is_named():
    [note] = settings({"run": "correlated", "experiments": {"corelated": {"grid": {"k": 5}}}})[1]
    assert "'corelated', which `run` does not name. Did you mean 'correlated'?" in note


def test_a_top_level_setting_that_an_experiment_overrides_is_named():
    notes = settings({"run": ["isva", "global"], "replicates": 77, "samples": 375, "methods": ["pca"]})[1]
    assert [note.split("`")[1] for note in notes] == ["samples", "replicates", "methods"]
    assert "set their own: isva (50). To change one, set experiments.NAME.samples" in notes[0]
    assert "local (1000)" in settings(PAPER, Layer("--config", {"replicates": 5}))[1][0]
    assert settings({"run": "isva", "replicates": 77, "experiments": {"isva": {"replicates": 9}}})[1] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nreplicates: 2\nseed: 3", "the key 'seed' is given twice, on lines 1 and 3"),
        ("experiments:\n  a: {grid: {k: 1, k: 2}}", "the key 'k' is given twice"),
        ("experiments:\n  a:\n    grid:\n      k: 1:20", "K must be a whole number .* got '1:20'"),
        ("seed: 1\n\tgenes: 50", "ccbench.yaml, line 2, is not valid YAML"),
        ("- pca", "must hold keys and their values"),
        ("replace: true", "samples: must be given"),
    ],
)
def test_what_yaml_would_misread_is_refused(typed, text, message):
    with pytest.raises(InputError, match=message):
        settings(typed(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_and_anchors_mean_what_they_look_like(typed, encoding):
    text = "experiments:\r\n  a: {grid: &g {k: 010, rho2: 1e-3}}\r\n"
    text += "  b: {grid: {<<: *g, k: 3}, title: 2024-01-31}"
    a, b = (settings(typed(text, encoding=encoding))[0].experiments[name] for name in "ab")
    assert (a.grid, b.grid, b.title) == (
        {"k": [10], "rho2": [0.001]},
        {"k": [3], "rho2": [0.001]},
        "2024-01-31",
    )


def test_an_empty_file_and_json_are_read(typed):
    assert settings(typed("# nothing yet")) == settings()
    assert settings(typed('{\n\t"seed": 4\n}', "a.json"))[0].seed == 4


@pytest.mark.parametrize(("corner", "options"), [("sample", {}), ("id", {"samples_in": "rows"})])
def test_a_background_with_samples_in_rows_is_turned(project, corner, options):
    values = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(20, 50))).add_prefix("g").add_prefix("s", axis=0)
    )
    values.rename_axis(corner).to_csv(project.folder / "rows.tsv", sep="\t")
    values.T.rename_axis("gene").to_csv(project.folder / "columns.tsv", sep="\t")
    backgrounds = [{"path": "rows.tsv", **options}, "columns.tsv", "noise"]
    metrics = project.edit(tiny_grid(background=backgrounds, rho2=0.5), methods=["pca"]).metrics()
    turned, clean, noise = (
        metrics[metrics["background"] == name] for name in ("rows.tsv", "columns.tsv", "noise")
    )
    assert (set(turned["samples"]), set(turned["genes"]), set(noise["samples"])) == ({20}, {50}, {30})
    assert list(turned["rmse"]) == list(clean["rmse"])


def test_one_method_runs_at_several_k_and_any_threshold(project):
    methods = ["pca", {"name": "pca", "k": 2}, {"name": "pca", "k": "auto", "label": "best"}]
    metrics = project.edit(tiny_grid(rho2=0.5), methods=methods, thresholds="P < 0.5", replicates=1).metrics()
    assert list(metrics["threshold"].unique()) == ["p=0.01", "p=0.001", "q=0.01", "q=0.05", "p=0.5"]
    loose = metrics.query("threshold == 'p=0.5'").set_index("method")
    assert list(loose.index) == ["pca", "pca (K=2)", "best"]
    assert loose["fpr"]["pca"] == loose["fpr"]["pca (K=2)"] == pytest.approx(0.5, abs=0.2)
    assert loose["k_rule"]["best"] == "auto"


def test_counts_are_thinned_from_a_real_background_of_counts_only(project):
    rng = np.random.default_rng(0)
    counts = (
        pd.DataFrame(rng.poisson(rng.lognormal(5, 1, (120, 1)), (120, 12)))
        .add_prefix("s")
        .add_prefix("g", axis=0)
    )
    counts.to_csv(project.folder / "counts.csv")
    np.log1p(counts).to_csv(project.folder / "logs.csv")
    grid = {"recipe": "counts", "x": "groups", "effect_sd": 0}
    project.edit(background="counts.csv", methods=["voom"], run="c", experiments={"c": {"grid": grid}})
    project.make("datasets/c-1-1/expression.tsv")
    unthinned = pd.read_table(project.results / "datasets/c-1-1/expression.tsv", index_col=0)
    assert set(unthinned.sum(axis=1)) <= set(counts.sum(axis=1))
    with pytest.raises(InputError, match="recipe: counts needs raw counts"):
        project.edit(background="logs.csv").metrics()


def test_an_experiment_may_take_the_name_of_a_newer_section():
    assert {job.kind for job in plan(own("real")).all()} == {job.kind for job in plan(own("mine")).all()}
