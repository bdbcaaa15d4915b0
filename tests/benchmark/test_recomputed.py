"""One tiny run, with its numbers worked out again from the datasets by plain least squares."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from workflow_runs import Project, plan

from ccbench.benchmark.claims.claim import Claim, Measure
from ccbench.benchmark.claims.verdicts import judge
from ccbench.benchmark.jobs import trials
from ccbench.simulation.seeds import seed_from
from ccbench.stats.qvalue import qvalues

REPLICATES, CELLS = 5, {1: 0, 2: 0.771}  # each cell's rho2
GRID = {"sigma_u2": 0.1, "sigma_x2": 0.01, "rho2": [*CELLS.values()], "k": 12}
CONFIG = {
    "run": ["correlated", "leading", "halves"],
    "samples": 40,
    "genes": 300,
    "replicates": REPLICATES,
    "methods": ["none", {"name": "pca", "k": 2}],
    "experiments": {
        "correlated": {"methods": ["none", "pca", "pca-supervised"], "grid": GRID},
        "leading": {
            "methods": ["none", "pca"],
            "fit_k": 5,
            "grid": {"sigma_x2": 0.2, "k": [1, 3]},
            "figures": {"leading": {"rows": ["inflation", "tpr_matched"], "threshold": "p=0.05"}},
        },
        "halves": {"grid": {"split": True, "sigma_u2": 0.3, "rho2": 0.4}},
    },
}
FIGURES = ("overview", "dahl-fig4", "leading")
KEYS = ["experiment", "cell", "method", "k", "threshold"]
METRICS = ["fpr", "tpr", "fdp", "calls", "replication_rate", "rmse", "auc", "tpr_matched"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("run")).edit(CONFIG)
    with pytest.MonkeyPatch.context() as patch:  # the tables are enough, and drawing is slow
        patch.setattr("ccbench.benchmark.jobs.figure.finish", lambda *_: None)
        patch.setattr("ccbench.benchmark.jobs.figure.save", lambda _, path: path.touch())
        project.make("metrics.parquet", "claims.tsv", *(f"figures/{name}.tsv" for name in FIGURES))
    return plan(project.config, {"outdir": str(project.results)})


def least_squares(y, x, method, k):
    design = np.column_stack([x, np.ones(len(x))])
    if method != "none":
        known = design if method == "pca-supervised" else design[:, 1:]
        residuals = y - known @ np.linalg.lstsq(known, y)[0]
        design = np.column_stack([design, np.linalg.svd(residuals, full_matrices=False)[0][:, :k]])
    slopes, squares, *_ = np.linalg.lstsq(design, y)
    df = len(x) - design.shape[1]
    se = np.sqrt(squares / df * np.linalg.inv(design.T @ design)[0, 0])
    return slopes[0], 2 * stats.t.sf(np.abs(slopes[0] / se), df)


def scores(fits, effect, threshold):
    level, null = float(threshold[2:]), effect == 0
    called = [(p if threshold[0] == "p" else qvalues(p)) < level for _, p in fits]
    for (slopes, p), own, other in zip(fits, called, called[::-1], strict=True):
        cut = np.sort(p[null])[int(level * null.sum())]
        yield {
            "fpr": own[null].mean(),
            "tpr": own[~null].mean(),
            "fdp": null[own].mean() if own.any() else 0,
            "calls": own.sum(),
            "replication_rate": other[own & null].mean() if len(fits) == 2 and own[null].any() else np.nan,
            "rmse": np.sqrt(np.mean((slopes - effect) ** 2)),
            "auc": np.mean(p[~null, None] < p[null]),
            "tpr_matched": np.mean(p[~null] < cut) if threshold[0] == "p" else np.nan,
        }


@pytest.fixture(scope="module")
def expected(run):
    """A row per dataset, method, K and threshold. K is 0 for a method with none."""
    methods = {
        "correlated": [("none", 0), ("pca", 12), ("pca-supervised", 12)],
        "leading": [("none", 0), ("pca", 1), ("pca", 3)],
        "halves": [("none", 0), ("pca", 2)],
    }
    rows, seen = [], set()
    for (name, number), replicate in product(
        [("correlated", 1), ("correlated", 2), ("leading", 1), ("halves", 1)], range(REPLICATES)
    ):
        cell = run.job("dataset", f"{name}-{number}-{replicate + 1}").spec.cell
        data = trials.dataset(cell, "synthetic", replicate, {})
        seen.add(data.expression.tobytes())
        parts = [slice(None)]
        if name == "halves":
            rng = np.random.default_rng(seed_from(trials.identity(cell), replicate, "fits"))
            parts = np.split(rng.permutation(40), 2)
        for method, k in methods[name]:
            fits = [least_squares(data.expression[part], data.x[part], method, k) for part in parts]
            for threshold in ["p=0.01", "p=0.001", "q=0.01", "q=0.05"] + ["p=0.05"] * (name == "leading"):
                about = dict(zip(KEYS, (name, number, method, k, threshold), strict=True))
                rows += [
                    about | {"replicate": replicate + 1} | s
                    for s in scores(fits, data.truth.effect, threshold)
                ]
    assert len(seen) == 4 * REPLICATES, "two datasets are the same"
    return pd.DataFrame(rows).groupby([*KEYS, "replicate"]).mean()


def stored(path, keys):
    return pd.read_parquet(path).fillna({"k": 0}).set_index(keys).sort_index()


def figure(run, name):
    return pd.read_table(run.layout.figure(name, "tsv"))


def test_metrics(run, expected):
    table = stored(run.layout.metrics, [*KEYS, "replicate"])
    assert list(table.index) == list(expected.index)
    np.testing.assert_allclose(table[METRICS], expected[METRICS], atol=1e-8)
    assert (expected[METRICS].nunique() > 3).all(), "a metric that hardly varies tests nothing"


def test_summary(run, expected):
    table, groups = stored(run.layout.summary, KEYS), expected.groupby(KEYS)[METRICS]
    np.testing.assert_allclose(table[METRICS], groups.mean(), atol=1e-8)
    errors = groups.std(ddof=1) / np.sqrt(groups.count())
    np.testing.assert_allclose(table[[f"{name}_se" for name in METRICS]], errors, atol=1e-8)
    assert set(zip(table["replicates"], table["failed"], strict=True)) == {(REPLICATES, 0)}


def test_figure_tables(run, expected):
    means = expected.groupby(KEYS).mean()
    for row in (table := figure(run, "dahl-fig4")).itertuples():
        cell = {rho2: cell for cell, rho2 in CELLS.items()}[row.rho2]
        own = means.loc["correlated", cell, row.method, 12 * (row.method != "none"), "p=0.01"]
        assert row.mean == pytest.approx(own[row.metric])
        assert row.times_nominal == pytest.approx(
            own["fpr"] / 0.01 if row.metric == "fpr" else np.nan, nan_ok=True
        )
    assert len(table) == 2 * 3 * 2

    for row in (table := figure(run, "leading")).itertuples():
        own = expected.loc["leading", 1, row.method, row.k * (row.method != "none"), "p=0.05"]
        values = own["fpr"] / 0.05 if row.metric == "inflation" else own["tpr_matched"]
        assert (row.mean, row.se) == pytest.approx((values.mean(), stats.sem(values)))
    assert len(table) == 2 * 2 * 2


def test_the_overview_has_every_experiments_worst_setting(run, expected):
    means = expected.groupby(KEYS).mean()
    at_p, at_q = (
        means.xs(t, level="threshold").groupby(["experiment", "method"]) for t in ("p=0.01", "q=0.05")
    )
    table = figure(run, "overview").set_index(["scope", "method"]).sort_index()
    assert list(table.index) == list(at_p.groups)
    np.testing.assert_allclose(table["worst_inflation"], at_p["fpr"].max() / 0.01)
    np.testing.assert_allclose(table["worst_fdp"], at_q["fdp"].max())
    np.testing.assert_allclose(table[["mean_tpr", "mean_tpr_matched"]], at_p[["tpr", "tpr_matched"]].mean())
    assert table.loc["correlated", "pca-supervised"][["verdict", "worst_at"]].to_list() == [
        "inflated",
        "ρ² = 0.771",
    ]
    assert table.loc["halves", "pca"]["label"] == "PCA, K = 2"


def test_claims(run, expected):
    claims = pd.read_table(run.layout.claims).dropna(subset="value").set_index("claim")
    inflation = expected.loc["correlated", 1, "pca-supervised", 12, "p=0.01"]["fpr"] / 0.01
    row = claims.loc["Supervised PCA is badly inflated even at ρ = 0"]
    assert (row["value"], row["mc_error"]) == pytest.approx((inflation.mean(), stats.sem(inflation)))
    assert row["provisional"] == ("holds" if inflation.mean() >= 3 else "fails")
    assert row["note"] == "Only 33% of the paper's cells were run."
    assert set(claims["verdict"]) == {"not run at the paper's size"}


@pytest.mark.parametrize(("level", "outcome"), [(0.96, "too few replicates"), (0.98, "not reproduced")])
def test_refuting_one_of_two_cells_needs_its_97_5_percent_interval(run, expected, level, outcome):
    rates = expected.loc["correlated", 2, "none", 0, "p=0.01"]["fpr"]
    bound = stats.t.interval(level, REPLICATES - 1, rates.mean(), stats.sem(rates))[0]
    rows = pd.read_parquet(run.layout.experiment_table("correlated", "metrics")).query(
        "threshold == 'p=0.01'"
    )
    claim = Claim("", "", "", Measure("correlated", "fpr", "none"), high=bound)
    assert judge(claim, lambda *_: rows)["at_this_size"] == outcome
