import numpy as np
import pandas as pd
import pytest

from ccbench.analysis.auditing.advice import recommend
from ccbench.analysis.auditing.stopping import looks, settled, wanted
from ccbench.analysis.auditing.verdicts import judge, summarise_scores
from ccbench.methods.registry import DEFAULT_METHOD
from ccbench.scoring.calibrated import half_width

PARTS = {"no effect": "as_is", "dense": "as_is", "weak": "if_confounded", "strong": "if_confounded"}


def table_of(methods, draws=20, parts=PARTS):
    """`methods` gives each one's FPR by scenario, how much that wobbles, and its power."""
    wobble = np.resize([-1, 1], draws)
    scores = pd.concat(
        pd.DataFrame({"method": name, "scenario": scenario, "fpr": rate + size * wobble, "tpr": power})
        for name, (rates, size, power) in methods.items()
        for scenario, rate in zip(parts, rates, strict=True)
    )
    errors = np.where(scores["fpr"].isna(), "failed", None)
    return summarise_scores(scores.assign(error=errors, null_genes=9000), parts, "dense", 20)


def test_verdicts_and_advice():
    methods = {
        "weak": ([0.01, 0.0, 0.01, 0.01], 0, 0.04),
        "swings": ([0.013, 0.013, 0.2, 0.6], 0.012, 0.5),
        "liberal": ([0.01, 0.03, 0.01, 0.01], 0.001, 0.9),
        "erases": ([0.01] * 4, 0, 0.8),
        "broken": ([np.nan] * 4, 0, np.nan),
    }

    def advice(**more):
        table = table_of(methods | more)
        verdicts = judge(table, dict.fromkeys(methods | more, 500) | {"erases": 2, "broken": None})
        return verdicts, recommend(table, verdicts, "dense")

    verdicts, best = advice()
    assert list(verdicts["as_is"]) == ["calibrated", "undecided", "inflated", "calibrated", "undecided"]
    assert list(verdicts["verdict"]) == ["calibrated", "inflated", "inflated", "calibrated", "undecided"]
    assert best == "swings"
    assert advice(**{DEFAULT_METHOD: ([0.01] * 4, 0, 0.47)})[1] == DEFAULT_METHOD
    assert advice(**{DEFAULT_METHOD: ([0.01] * 4, 0, 0.3)})[1] == "swings"


def test_drawing_stops_once_a_part_is_settled():
    assert (looks(20), looks(3), looks(50)) == ([5, 10, 20], [3], [5, 10, 20, 40, 50])
    method = {"m": ([0.013, 0.009, 0.05, 0.6], 0.002, 0.5)}
    assert wanted(table_of(method, 2), 20) == {"no effect": 5, "dense": 5, "strong": 5}
    assert wanted(table_of(method, 10), 20) == {"no effect": 20}
    assert wanted(table_of(method, 20), 20) == {}


@pytest.mark.parametrize(
    "scatter", [1, *(pytest.param(each, marks=pytest.mark.slow) for each in (0.1, 0.5, 2))]
)
def test_stopping_early_errs_no_more_than_one_look_at_all_the_draws(scatter):
    """The true rate is at the limit, so any verdict is wrong. Correlated genes make rates skewed."""
    spread, runs = np.sqrt(np.log1p(scatter**2)), 10_000
    rates = 0.015 * np.random.default_rng(0).lognormal(-(spread**2) / 2, spread, (runs, 20))
    passed = failed = np.zeros(runs, dtype=bool)
    for count in looks(20):
        scores = {"scenario": np.repeat(np.arange(runs), count), "fpr": rates[:, :count].ravel()}
        scores |= {"method": "m", "tpr": 0.0, "null_genes": 10**9, "error": None}
        cells = summarise_scores(pd.DataFrame(scores), {}, "", 20)
        low, high = (
            settled(cells, 1) if count < 20 else (cells["fpr_upper"] < 0.015, cells["fpr_lower"] > 0.015)
        )
        passed, failed = passed | (low & ~failed), failed | (high & ~passed)
    one_look = np.mean(rates.mean(axis=1) + half_width(rates.std(axis=1, ddof=1) / 20**0.5, 20) < 0.015)
    assert 0.005 < passed.mean() <= one_look
    assert failed.mean() <= 0.025
