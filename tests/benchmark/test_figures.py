import numpy as np
import pandas as pd
import pytest
from workflow_runs import TINY, Project, plan

from ccbench.benchmark.figures import catalogue, study, theory
from ccbench.benchmark.figures.headline import on_claims, on_methods
from ccbench.benchmark.figures.overviews import overview
from ccbench.benchmark.store.results import write_parquet
from ccbench.errors import InputError

PLUGIN = """
    from ccbench.study import Factors

    def fit(study, k):
        return Factors(study.expression[:, :1])
"""


def figures(*layers):
    return {name: job.spec for name, job in plan(*layers).of_kind("figure").items()}


def test_every_listed_figure_has_its_function():
    for entries, module in ((catalogue.THEORY, theory), (catalogue.STUDY, study)):
        assert all(callable(getattr(module, entry.kind)) for entry in entries.values())


def test_best_practice_is_the_overview_and_no_experiment_is_left_out():
    jobs = plan()
    shown = {
        name: [each.experiment for each in job.spec.shown] for name, job in jobs.of_kind("figure").items()
    }
    assert next(iter(shown.items())) == ("overview", ["best-practice"])
    assert shown["overview"] + shown["overview-rest"] == [grid.name for grid in jobs.grids]


def test_labels_say_how_a_method_was_run():
    methods = ["sva", {"name": "sva", "options": {"genomic_control": True}}, {"name": "pca", "k": 2}, "ruv4"]
    styles = figures(TINY, {"methods": methods})["tiny"].view.methods
    labels = ["SVA", "SVA, genomic control", "PCA, K = 2", "RUV-4 (given null genes)"]
    assert [style.label for style in styles] == labels
    assert [style.twin_of for style in styles] == ["", "sva", "", ""]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rows": "inflaton"}, "rows: .*inflation"),
        ({"threshold": "p=2"}, "between 0 and 1"),
        ({"kind": "overview", "threshold": "q=0.05"}, "takes a p threshold"),
    ],
)
def test_bad_figure_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        figures(TINY, {"experiments": {"tiny": {"figures": {"mine": settings}}}})


def test_a_method_gains_nothing_by_failing_or_by_giving_no_p_values(tmp_path):
    jobs = plan(TINY, {"outdir": str(tmp_path), "methods": ["none", "pca", "mouthwash"]})
    nan = np.nan
    rows = pd.DataFrame(
        [
            ("none", 0.0, 20, 0, 0.01, 0.8, 0.05),
            ("none", 0.5, 20, 0, 0.01, 0.4, 0.05),
            ("pca", 0.0, 10, 10, 0.01, 0.8, 0.05),
            ("pca", 0.5, 0, 20, nan, nan, nan),
            ("mouthwash", 0.0, 20, 0, nan, nan, 0.05),
            ("mouthwash", 0.5, 20, 0, nan, nan, 0.5),
        ],
        columns=["method", "rho2", "replicates", "failed", "fpr", "tpr", "fdp"],
    ).assign(panel="", k=2.0, k_rule=None, fpr_se=1e-4, fdp_se=1e-4, tpr_matched=nan, causal_fraction=0.1)
    rows = rows.assign(samples=30, genes=2000, background="synthetic")
    summary = pd.concat(rows.assign(threshold=threshold) for threshold in ("p=0.01", "q=0.05"))
    write_parquet(summary, jobs.layout.experiment_table("tiny", "summary"))
    table, _, note = overview(jobs.of_kind("figure")["overview"].spec, jobs.layout)
    assert table["verdict"].to_list() == ["calibrated", "undecided", "inflated"]
    np.testing.assert_allclose(table["mean_tpr"], [0.6, 0.2, nan])
    assert "pca 30" in note


def test_the_opening_sentences():
    table = pd.DataFrame(
        [
            ("oracle", "calibrated", 1.0, 0.9),
            ("a", "calibrated", 1.1, 0.5),
            ("b", "inflated", 45.0, 0.8),
            ("c", "undecided", 1.4, 0.6),
        ],
        columns=["method", "verdict", "worst_inflation", "mean_tpr"],
    )
    first, second = on_methods(table.assign(label=table["method"], scope="mine", settings=2))
    assert (
        "Of 3 methods" in first
        and "1 stayed" in first
        and "1 exceeded" in first
        and "45.0 times nominal, for b" in first
    )
    assert second.endswith("by c (60%; undecided) and a (50%; calibrated).")

    not_run = "not run at the paper's size"
    claims = pd.DataFrame(
        [
            (1, "reproduced", "reproduced", "holds"),
            (1, not_run, "reproduced", "holds"),
            (1, not_run, "too few replicates", "fails"),
            (1, not_run, "not reproduced", "fails"),
            (None, not_run, None, None),
        ],
        columns=["value", "verdict", "at_this_size", "provisional"],
    )
    sentence = on_claims(claims)
    assert "Of the 4 claims" in sentence and "(1 reproduced, 0 not, 0 undecided)" in sentence
    assert "(1 hold and 2 fail, 1 of these within" in sentence


@pytest.mark.slow
def test_the_fair_comparison_runs_with_a_plugin_and_opens_the_report(tmp_path):
    small = {"panels": [{"label": "One"}]}
    project = (
        Project(tmp_path)
        .write({"mine.py": PLUGIN})
        .edit(
            run=["best-practice", "k", "counts", "aligned"],
            samples=24,
            replicates=1,
            formats=["png"],
            methods=[{"name": "<b>mine", "python": "mine.py:fit"}],
            experiments={
                "best-practice": small,
                "k": small | {"grid": {"k": [1, 3]}},
                "counts": small | {"genes": 200, "grid": {"samples": [6, 20]}},
                "aligned": small,
            },
        )
    )
    project.make()
    table = pd.read_table(project.results / "figures/overview.tsv")
    assert len(table) > 30 and "<b>mine" in set(table["label"])
    assert table["mean_tpr_matched"].notna().all()
    page = (project.results / "report.html").read_text()
    places = [
        page.index(text) for text in ("methods and variants", 'id="overview"', 'id="counts"', 'id="claims"')
    ]
    assert places == sorted(places)
    assert "<b>mine" not in page
