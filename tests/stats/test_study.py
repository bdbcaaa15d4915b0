import numpy as np
import pytest

from ccbench.errors import InputError
from ccbench.stats import products
from ccbench.study import Study

EXPRESSION, X, COVARIATE = np.split(np.random.default_rng(0).standard_normal((12, 32)), [30, 31], axis=1)


@pytest.mark.parametrize("shift", [0, 50, 1e7])
def test_products_are_those_of_the_centred_matrix(shift):
    study, centred = Study(EXPRESSION + shift, X), EXPRESSION - EXPRESSION.mean(axis=0)
    np.testing.assert_allclose(study.gram(), centred @ centred.T, atol=1e-6)
    np.testing.assert_allclose(study.project(X), X.T @ centred, atol=1e-6)
    np.testing.assert_allclose(study.combine(EXPRESSION[:2]), centred @ EXPRESSION[:2].T, atol=1e-6)
    np.testing.assert_allclose(study.sum_squares(), (centred**2).sum(axis=0), atol=1e-6)


def test_redundant_covariates_are_dropped():
    study = Study(EXPRESSION, X, np.column_stack([1e9 + COVARIATE, np.ones(12), 1e9 + COVARIATE]))
    assert (study.covariates.shape[1], study.residual_df) == (1, 9)


@pytest.mark.parametrize(
    ("tested", "covariates", "message"),
    [
        (np.ones(12), None, "constant"),
        (X, 2 * X + 1, "determine the tested"),
        (X[:5], None, "one row for each"),
        (X * np.nan, None, "missing"),
        (X, EXPRESSION[:, :10], "too few"),
    ],
)
def test_unusable_design(tested, covariates, message):
    with pytest.raises(InputError, match=message):
        Study(EXPRESSION, tested, covariates)


def test_a_shared_product_is_computed_once_and_charged_to_each_user(monkeypatch):
    spent = []
    monkeypatch.setattr(products, "process_time", lambda: sum(spent))
    cache = products.Products()

    def work():
        spent.append(1)
        cache.get("gram", lambda: spent.append(10))

    assert [cache.timed(work)[1] for _ in range(2)] == [11, 11]
    assert sum(spent) == 12
