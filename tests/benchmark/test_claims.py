import numpy as np
import pandas as pd
import pytest
from workflow_runs import merged, plan, shipped

from ccbench.benchmark.claims import dahl, isva
from ccbench.benchmark.claims.claim import Claim, Measure
from ccbench.benchmark.claims.papers import PAPER_RUNS
from ccbench.benchmark.claims.verdicts import NOT_REPRODUCED, NOT_RUN, REPRODUCED, TOO_FEW, judge
from ccbench.benchmark.config import load_config
from ccbench.benchmark.plan.grid import expand
from ccbench.benchmark.store.columns import empty_metrics
from ccbench.scoring.summaries import with_derived_metrics

TWO_CELLS = "sigma_u2 == 0.1 and rho2 in (0, 0.9)"
BOTH = Measure("correlated", "inflation", "pca sva", TWO_CELLS)


def results(means, spread=0.1, replicates=20, samples=375, background="synthetic"):
    """Rows whose mean in each (method, rho2) cell is exactly as given."""
    offsets = spread * np.linspace(-1, 1, replicates)
    rows = pd.DataFrame(
        {"method": method, "rho2": float(rho2), "replicate": replicate, "inflation": mean + offset}
        for (method, rho2), mean in means.items()
        for replicate, offset in enumerate(offsets)
    )
    rows = rows.assign(
        experiment="correlated", sigma_u2=0.1, k=12.0, k_rule=None, samples=samples, genes=13120
    )
    return lambda *_: PAPER_RUNS["correlated"].own_rows(rows.assign(background=background))


def verdict(rows, measure=BOTH, **criterion):
    return judge(Claim("", "", "", measure, **criterion), rows)


MEANS = {("pca", 0): 2, ("pca", 0.9): 8, ("sva", 0): 1, ("sva", 0.9): 20}


@pytest.mark.parametrize(
    ("criterion", "expected", "value"),
    [
        ({"low": 0.5}, REPRODUCED, 1),
        ({"low": 3}, NOT_REPRODUCED, 1),
        ({"low": 0.99}, TOO_FEW, 1),
        ({"low": 0.5, "high": 10}, NOT_REPRODUCED, 20),
        ({"low": 3, "some": ("rho2",)}, REPRODUCED, 8),
        ({"low": 10, "some": ("rho2",)}, NOT_REPRODUCED, 8),
        ({"low": 3, "over": ("rho2",)}, REPRODUCED, 5),
        ({"low": 7.97, "some": ("rho2",)}, TOO_FEW, 8),  # it would pass, but for its two chances
    ],
)
def test_the_deciding_cell_gives_the_verdict(criterion, expected, value):
    row = verdict(results(MEANS), **criterion)
    assert (row["verdict"], row["value"]) == (expected, pytest.approx(value))


def test_differences_are_paired_by_replicate_and_setting():
    sva, pca = (Measure("correlated", "inflation", name, TWO_CELLS) for name in ("sva", "pca"))
    row = verdict(results(MEANS, spread=50), sva, minus=pca, low=0)
    assert (row["verdict"], row["value"], row["cell"]) == (NOT_REPRODUCED, pytest.approx(-1), "rho2 = 0")
    assert row["mc_error"] < 1e-9


@pytest.mark.parametrize(
    ("times", "expected_verdict", "expected_value"),
    [(2, REPRODUCED, 20 - 2 * 8), (3, NOT_REPRODUCED, 20 - 3 * 8)],
)
def test_judge_scales_the_subtracted_measure_by_times(times, expected_verdict, expected_value):
    condition = "sigma_u2 == 0.1 and rho2 == 0.9"
    sva, pca = (Measure("correlated", "inflation", name, condition) for name in ("sva", "pca"))
    row = verdict(results(MEANS), sva, minus=pca, times=times, low=0)
    assert (row["verdict"], row["value"]) == (expected_verdict, pytest.approx(expected_value))


def test_judge_pairs_and_groups_text_dimensions_with_missing_values():
    rows = results(MEANS)()
    rows["effect"] = rows["rho2"].map({0: "small"})
    sva, pca = (Measure("correlated", "inflation", name, TWO_CELLS) for name in ("sva", "pca"))
    row = verdict(lambda *_: rows, sva, minus=pca, low=0, some=("effect",))
    assert (row["verdict"], row["value"]) == (REPRODUCED, pytest.approx(20 - 8))


def test_an_average_over_cells_weighs_them_equally_when_one_ran_for_longer():
    short, long = results(MEANS, spread=0)(), results(MEANS, spread=0, replicates=200)()
    rows = pd.concat([short.query("rho2 == 0"), long.query("rho2 > 0")])
    row = verdict(lambda *_: rows, low=3, over=("rho2",))
    assert (row["value"], row["replicates"]) == (pytest.approx(5), 20)


def test_no_verdict_without_the_size_the_replicates_or_the_methods():
    small = verdict(results(MEANS, samples=100), low=0.5)
    assert (small["verdict"], small["at_this_size"]) == (NOT_RUN, REPRODUCED)
    assert verdict(results(MEANS, replicates=3), low=0.5)["verdict"] == TOO_FEW
    lacking = verdict(results({("pca", 0): 2}), low=0.5)
    assert (lacking["verdict"], lacking["value"]) == (NOT_RUN, None)


def test_every_claim_can_fail_and_names_real_columns():
    rows = with_derived_metrics(empty_metrics())
    for claim in (*dahl.CLAIMS, *isva.CLAIMS):
        for measure in filter(None, (claim.measure, claim.minus)):
            assert np.isfinite([claim.low, claim.high]).any(), claim.text
            if measure.experiment not in ("theory", "studies"):
                assert measure.metric in rows.query(measure.where or "k > 0", engine="python"), claim.text


def test_a_verdict_needs_the_papers_cells_and_no_others_decide():
    fragment = verdict(results(MEANS), Measure("correlated", "inflation", "pca sva"), low=0.5)
    assert (fragment["verdict"], fragment["provisional"]) == (NOT_RUN, "holds")
    assert fragment["note"] == "Only 8% of the paper's cells were run."
    assert verdict(results(MEANS, background="noise"), low=0.5)["value"] is None
    everywhere = Measure("correlated", "inflation", "pca sva")
    assert verdict(results(MEANS | {("pca", 0.33): 0}), everywhere, low=0.5)["value"] == pytest.approx(1)


def test_no_criterion_subtracts_a_thing_from_itself():
    for claim in (*dahl.CLAIMS, *isva.CLAIMS):
        if claim.minus:
            assert f"{claim.measure} − {claim.measure} " not in claim.criterion


def test_the_paper_config_has_every_cell_that_a_verdict_needs():
    config = load_config(merged(shipped("config.yaml"), shipped("paper.yaml")))
    for name, paper in PAPER_RUNS.items():
        if paper.cells:
            grid = expand(config, name)
            rows = pd.DataFrame(
                vars(scenario) | {"k": np.nan if k == "auto" else k, "k_rule": None, "background": background}
                for (_, scenario), background in zip(grid.cells, grid.backgrounds, strict=True)
                for k in grid.ks
            )
            own = paper.own_rows(rows.assign(method=""))
            assert len(own) == len(rows) and paper.has_size(own) and grid.fit_k == paper.fit_k, grid.name
            assert paper.coverage(own, "") == 1, grid.name


def test_an_entry_that_only_bears_a_methods_name_is_not_judged_as_it():
    methods = [
        {"name": "sva", "label": "sva", "options": {"iterations": 1}},
        {"name": "none", "label": "ice"},
        "pca",
    ]
    spec = plan({"run": ["correlated"], "methods": methods}).of_kind("claims")["claims"].spec
    assert spec.experiments["correlated"].impostors == ["sva", "ice"]
