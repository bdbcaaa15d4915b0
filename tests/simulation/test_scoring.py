from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.methods.fitting import fit
from ccbench.methods.registry import METHODS
from ccbench.scoring.entrants import ENTRANTS
from ccbench.scoring.metrics import (
    auc,
    call_metrics,
    calls,
    check_threshold,
    evidence,
    fit_metrics,
    tpr_matched,
    uniformity,
)
from ccbench.scoring.oracle import oracle
from ccbench.scoring.summaries import summarise
from ccbench.scoring.trial import Trial
from ccbench.simulation.datasets import Truth, simulate
from ccbench.simulation.scenario import Scenario
from ccbench.stats.qvalue import qvalues
from ccbench.study import Fit

TRUTH = Truth(
    np.array([2.0, -2, 0, 0, 0, 0]), np.empty(0), np.empty((9, 0)), np.array([1, 0, 1, 0, 0, 0], bool)
)


def dataset(seed=0, **values):
    scenario = Scenario(**{"samples": 60, "genes": 600, "sigma_u2": 0.1, "rho2": 0.5} | values)
    return simulate(scenario, "synthetic", np.random.default_rng(seed))


def test_call_metrics_by_hand():
    called, again = np.array([1, 0, 1, 1, 1, 0], bool), np.array([1, 1, 0, 0, 1, 1], bool)
    expected = {
        "fpr": 0.75,
        "tpr": 0.5,
        "fdp": 0.75,
        "calls": 4,
        "tpr_confounded": 1,
        "replication_rate": 1 / 3,
    }
    assert call_metrics(called, TRUTH, again) == pytest.approx(expected)
    nothing = call_metrics(np.zeros(6, bool), TRUTH, again)
    assert nothing["fdp"] == 0
    assert np.isnan(nothing["replication_rate"])


def test_effect_metrics_by_hand():
    effect = np.array([1.0, -1, 0, 0, 0, 3])
    scores = fit_metrics(Fit(effect, np.ones(6), effect, np.full(6, 0.5)), TRUTH)
    got = [scores[name] for name in ("bias", "causal_bias", "rmse", "coverage")]
    assert got == pytest.approx([0.5, -1, np.sqrt(11 / 6), 5 / 6])
    assert fit_metrics(Fit(effect, np.ones(6), effect, np.full(6, 0.5), df=2), TRUTH)["coverage"] == 1


@pytest.mark.parametrize("size", [30, 100, 1800, 13119])
@pytest.mark.parametrize("power", [0.97, 1, 1.05])
def test_ks_tests_match_scipy(size, power):
    p = np.random.default_rng(size).random(size) ** power
    ours, one_sided = uniformity(p), stats.kstest(p, "uniform", alternative="greater")
    assert ours["ks_statistic"] == pytest.approx(one_sided.statistic)
    assert ours["ks_p"] == pytest.approx(one_sided.pvalue, abs=0.002)
    assert ours["ks_two_sided_p"] == pytest.approx(stats.kstest(p, "uniform").pvalue, abs=0.02)


def test_the_oracle_is_calibrated_where_no_correction_is_not():
    trials = [Trial(dataset(seed), seed) for seed in range(40)]
    best, none = (
        pd.DataFrame([trial.score(Call(name, 12))[0] for trial in trials]) for name in ("oracle", "none")
    )
    assert best["fpr"].mean() == pytest.approx(0.01, abs=0.003)
    assert best["coverage"].mean() == pytest.approx(0.95, abs=0.01)
    assert none["fpr"].mean() > 0.1


def test_every_method_can_be_scored_and_none_depends_on_the_others():
    settings = {"recipe": "counts", "samples": 40, "confounder_sd": 0.5}
    together = Trial(dataset(**settings), 0)
    for name in reversed(ENTRANTS):
        rows, alone = (
            pd.DataFrame(t.score(Call(name, 3))).drop(columns="seconds")
            for t in (together, Trial(dataset(**settings), 0))
        )
        assert rows["error"].isna().all(), rows["error"][0]
        pd.testing.assert_frame_equal(rows, alone, check_exact=True, obj=name)


def test_false_positives_of_a_confounder_replicate():
    assert (
        Trial(dataset(samples=300, sigma_u2=0.7), 0, split=True).score(Call("none"))[0]["replication_rate"]
        > 0.8
    )


def test_a_failed_fit_is_a_row_with_its_reason():
    rows = Trial(dataset(causal_fraction=1), 0).score(Call("ruv2", 3))
    assert all("control" in row["error"] and np.isnan(row["tpr"]) for row in rows)


def test_summaries_leave_failures_out_and_count_them():
    rows = pd.DataFrame({"k": np.nan, "fpr": [0.1, 0.3, np.nan], "error": [None, None, "broke"]})
    [summary] = summarise(rows, ["k"], ["fpr"]).to_dict("records")
    assert [summary[name] for name in ("replicates", "failed", "fpr", "fpr_se")] == pytest.approx(
        [2, 1, 0.2, 0.1]
    )


def test_ranking_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    true = np.arange(1100) < 100
    for strength in (rng.normal(2 * true), rng.normal(2 * true).round()):  # the second has many ties
        assert auc(strength, true) == pytest.approx(roc_auc_score(true, strength))
        for fpr in (0.0005, 0.01, 0.0234, 0.29):
            expected = np.interp(fpr + 1e-12, *roc_curve(true, strength)[:2])
            assert tpr_matched(strength, true, fpr) == pytest.approx(expected)
    assert np.isnan([auc(strength, true | True), tpr_matched(strength, true & False, 0.01)]).all()


def test_rows_at_any_threshold_are_those_of_the_fit():
    data = dataset(sigma_x2=0.05)
    result, true = fit(data.study(), "pca", 3), data.truth.effect != 0
    by_p, by_q = Trial(data, 0, thresholds=["p=0.05", "q=0.2"]).score(Call("pca", 3))
    assert by_p["fpr"] == np.mean(result.p[~true] < 0.05)
    assert by_q["calls"] == np.sum(qvalues(result.p) < 0.2) != np.sum(result.p < 0.2)
    assert by_p["tpr_matched"] == np.mean(result.p[true] < np.sort(result.p[~true])[27])  # 5% of 540 nulls
    assert np.isnan(by_q["tpr_matched"])
    assert by_p["auc"] == by_q["auc"] == pytest.approx(roc_auc_score(true, -result.p))


def test_a_threshold_has_one_spelling():
    assert [check_threshold(text) for text in ("P < 1e-2", "q=.050")] == ["p=0.01", "q=0.05"]
    for text in ("p=1", "q=0", "z=0.1", "p=nan", "p=", 0.05):
        with pytest.raises(InputError, match="a threshold is"):
            check_threshold(text)


def test_a_fit_without_p_is_called_and_ranked_by_its_own_q():
    own = Fit(
        None, None, np.array([1.0, -3, 2, 9]), np.full(4, np.nan), own_q=np.array([0.001, 0.03, 0.03, 0.5])
    )
    assert {name: mask.sum() for name, mask in calls(own).items()} == {"q=0.01": 1, "q=0.05": 3}
    assert evidence(own).tolist() == [3, 2, 1, 0]


def test_each_reading_is_scored_against_its_own_truth(monkeypatch):
    data = dataset(samples=300, genes=2000, confounder_fraction=0.3, sigma_u2=0.2)
    plain, adjusted = fit(data.study(), "none"), oracle(data.study(), data, 1)
    both = replace(plain, readings={"total": plain, "specific": adjusted})
    monkeypatch.setattr("ccbench.scoring.trial.fit_call", lambda *_: both)
    row = Trial(data, 0).score(Call("none"))[0]
    assert row["fpr"] > 0.2
    assert max(row["total_fpr"], row["specific_fpr"]) < 0.03
    assert row["specific_tpr"] == np.mean(adjusted.p[data.truth.effect != 0] < 0.01)
    assert row["total_leads"] == 1
    monkeypatch.setitem(METHODS, "none", replace(METHODS["none"], reading="total"))
    assert Trial(data, 0).score(Call("none"))[0]["fpr"] == row["total_fpr"]


def test_a_users_metric_is_a_column_and_its_error_a_reason():
    def top10(result, truth):
        return np.count_nonzero(truth.effect[np.argsort(result.p)[:10]])

    data = dataset(sigma_x2=0.1, sigma_u2=0)
    assert Trial(data, 0, metrics={"top10": top10}).score(Call("none"))[0]["top10"] == 10
    for broken in (lambda *_: 1 / 0, lambda result, _: result.p):
        assert "metric mine" in Trial(data, 0, metrics={"mine": broken}).score(Call("none"))[0]["error"]


@pytest.mark.parametrize(("name", "k"), [("oracle", 5), ("oracle", 1), ("known-confounders", 0)])
def test_what_the_comparators_adjust_for(name, k, least_squares):
    data = dataset(confounder_error=0.5)
    components = np.linalg.svd(data.truth.background, full_matrices=False)[0]
    given = [data.truth.confounders, components[:, : k - 1]] if k else [data.recorded_confounders]
    first_p = {"p": lambda result, _: result.p[0]}
    row = Trial(data, 0, metrics=first_p).score(Call(name, k))[0]
    assert row["p"] == pytest.approx(least_squares(data.expression[:, 0], data.x, *given)[2])


def test_factor_correlation_is_each_confounders_best_match():
    basis = scipy.linalg.helmert(9).T
    truth = replace(TRUTH, confounders=basis[:, :2])
    factors = np.column_stack([-basis[:, 0], 0.6 * basis[:, 1] + 0.8 * basis[:, 2], basis[:, 3]])
    scores = fit_metrics(Fit(None, None, np.ones(6), np.ones(6), factors=factors), truth)
    assert scores["factor_correlation"] == pytest.approx(0.8)


def test_halves_are_independent_so_chance_calls_do_not_replicate():
    data = simulate(Scenario(60, 4000, sigma_x2=0), "noise", np.random.default_rng(0))
    row = Trial(data, 0, split=True, thresholds=["p=0.2"]).score(Call("none"))[0]
    assert row["replication_rate"] == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("name", ["oracle", "pca"])
def test_only_the_leading_factors_are_adjusted_for(name):
    assert Trial(dataset(), 0).score(Call(name, 9, leading=2))[0]["k_used"] == 2
