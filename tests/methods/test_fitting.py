"""K, options, and what a method needs."""

import numpy as np
import pytest
from methods.studies import confounded_study, ingredients

from ccbench.errors import FitError, InputError
from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.fitting import estimate_factors, fit
from ccbench.study import Factors, Study


@pytest.mark.parametrize(
    ("k", "message"),
    [(37, "at most 36"), (-1, "0 or more"), (2.5, "whole"), (True, "whole"), ("atuo", "Did you mean 'auto'")],
)
def test_impossible_k(k, message):
    with pytest.raises(InputError, match=message):
        fit(confounded_study(), "pca", k)


def test_largest_k_leaves_one_degree_of_freedom():
    assert fit(confounded_study(), "pca-supervised", np.int64(36)).df == 1


def test_k_may_be_a_rule():
    assert fit(confounded_study(), "pca", "permutation").k_used == fit(confounded_study(), "pca").k_used == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [({"iteration": 2}, "Did you mean 'iterations'"), ({"iterations": 0}, "equal to 1")],
)
def test_bad_option(options, message):
    with pytest.raises(InputError, match=message):
        fit(confounded_study(), "sva", 3, options=options)


def test_options_may_be_text():
    assert fit(confounded_study(), "sva", 3, options={"iterations": "7"}).progress.iterations == 7


@pytest.mark.parametrize("name", ["pca", "peer", "peer-supervised", "sva"])
def test_leading_factors_of_one_large_fit_on_noise(name):
    rng = np.random.default_rng(0)
    study = Study(rng.standard_normal((100, 1500)), rng.standard_normal(100))
    whole, part = fit(study, name, 40), fit(study, name, 40, leading=20)
    assert (whole.k_used, part.df) == (40, 78)
    assert np.array_equal(part.factors, whole.factors[:, :20])
    explained = (study.project(np.linalg.qr(whole.factors)[0]) ** 2).sum(axis=1)
    assert explained[:10].mean() > explained[10:20].mean() > explained[20:].mean()


def test_leading_needs_a_two_step_method():
    with pytest.raises(InputError, match="leading"):
        fit(confounded_study(), "cate", 3, leading=2)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("ruv2", {"controls": None}, "needs negative-control"),
        ("ruv4", {"controls": np.arange(700) < 2}, "at least 3 control genes"),
        ("ruv2", {"controls": np.arange(700)}, "True or False"),
        ("sva-selected", {"confounders": []}, "known confounder"),
        ("sva-selected", {"confounders": [np.ones(40)]}, "constant"),
    ],
)
def test_missing_help(name, change, message):
    with pytest.raises(InputError, match=message):
        fit(Study(**ingredients() | change), name, 3)


@pytest.mark.parametrize("name", ["pca", "peer", "sva-unsupervised", "ruv2"])
def test_unsupervised_factors_ignore_x(name):
    without_x = estimate_factors(Study(**ingredients() | {"tested": None}), name, "auto").values
    with_x = estimate_factors(confounded_study(), name, without_x.shape[1]).values
    assert without_x.shape[1] >= 3
    np.testing.assert_allclose(with_x, without_x, atol=1e-4)


def test_a_redundant_factor_is_dropped_and_a_tiny_one_is_not():
    study = confounded_study()
    first, second = fit(study, "pca", 2).factors.T
    result = adjusted_test(study, Factors(np.column_stack([first, 2 * first, 1e-9 * second])))
    assert (result.k_used, result.progress.dropped) == (2, 1)
    np.testing.assert_allclose(result.p, fit(study, "pca", 2).p)


def test_a_cached_fit_cannot_be_altered():
    with pytest.raises(ValueError, match="read-only"):
        fit(confounded_study(), "cate", 3).p[0] = 0


def test_sva_says_when_every_gene_responds():
    given = ingredients()
    given["expression"] += 20 * given["tested"]
    with pytest.raises(FitError, match="every gene seems to respond"):
        fit(Study(**given), "sva", 3)


def test_two_step_sva_drops_factors_of_noise():
    rng = np.random.default_rng(0)
    result = fit(Study(rng.standard_normal((100, 2000)), rng.standard_normal(100)), "sva-unsupervised", 5)
    assert (result.k_used, result.progress.dropped) == (0, 5)


def test_two_step_sva_pairs_each_gene_set_with_its_own_factor_after_a_drop():
    rng = np.random.default_rng(0)
    narrow, broad, x = rng.standard_normal((3, 100))
    expression = rng.standard_normal((100, 600))
    expression[:, :10] += 30 * narrow[:, None]  # the first component, with too few genes to be kept
    expression[:, 10:] += np.outer(broad, rng.standard_normal(590))
    result = fit(Study(expression, x), "sva-two-step", 2)
    assert result.k_used == 1
    assert abs(np.corrcoef(result.factors[:, 0], broad)[0, 1]) > 0.95


def test_selection_that_keeps_nothing_says_so():
    study = Study(**ingredients() | {"confounders": [np.random.default_rng(9).standard_normal(40)]})
    result = fit(study, "sva-selected", 3, options={"level": 1e-6})
    assert result.k_used == 0
    assert "none was used" in result.progress.notes[0]


def test_peer_counts_collapsed_factors_and_keeps_them():
    result = fit(confounded_study(), "peer-supervised", 8)
    assert (result.k_used, result.progress.collapsed) == (8, 5)


def test_bcconf_lowers_a_k_that_is_too_large():
    rng = np.random.default_rng(0)
    expression = rng.standard_normal((12, 20_000)) + np.outer(
        rng.standard_normal(12), rng.normal(size=20_000)
    )
    result = fit(Study(expression, rng.standard_normal(12)), "bcconf", 4)
    assert (result.k_used, result.progress.dropped, result.df) == (1, 3, 9)
    assert "lowered" in result.progress.notes[0]
