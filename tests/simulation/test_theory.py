import numpy as np
import pytest

from ccbench.methods.fitting import fit
from ccbench.simulation.backgrounds import synthetic_background
from ccbench.simulation.theory import BiasTheory
from ccbench.study import Study


@pytest.fixture(scope="module")
def theory():
    return BiasTheory(synthetic_background(200, 1500, np.random.default_rng(0)))


def draws(count):
    rng = np.random.default_rng(1)
    return [(rng.standard_normal(200), rng.integers(1500)) for _ in range(count)]


@pytest.mark.parametrize("k", [1, 4])
def test_exact_error_is_what_running_pca_gives(theory, k):
    [(x, gene)] = draws(1)
    y = theory.background.copy()
    y[:, gene] += 0.8 * x
    error = fit(Study(y, x), "pca", k).effect - fit(Study(theory.background, x), "pca", k).effect
    np.testing.assert_allclose(
        np.delete(theory.exact_error(x, gene, 0.8, k), gene), np.delete(error, gene), atol=1e-11
    )


@pytest.mark.parametrize(("equation", "k"), [(6, 1), (8, 1), (8, 3)])
def test_formulas_predict_the_simulated_error(theory, equation, k):
    exact, predicted = [], []
    for x, gene in draws(30):
        exact += [*np.delete(theory.exact_error(x, gene, 0.1, k), gene)]
        formula = theory.first_order_error(x, gene, 0.1) if equation == 6 else theory.bias(gene, 0.1, k)
        predicted += [*np.delete(formula, gene)]
    assert np.corrcoef(exact, predicted)[0, 1] > 0.98
    assert np.polyfit(predicted, exact, 1)[0] == pytest.approx(1, abs=0.15)


def test_weights_sum_to_one_on_average_with_half_on_the_first(theory):
    assert theory.weights().sum() == pytest.approx(1)
    assert theory.weights()[0] == pytest.approx(0.5)
    np.testing.assert_allclose(
        np.mean([theory.weights(x) for x, _ in draws(2000)], axis=0), theory.weights(), rtol=0.1
    )
    assert theory.susceptibility * theory.eigenvalues[0] == pytest.approx(1, abs=0.1)


def test_equation_9_is_the_ratio_of_the_t_statistics(theory):
    [(x, _)] = draws(1)
    study = Study(theory.background, x)
    ratio = fit(study, "pca-supervised", 10).statistic / fit(study, "none").statistic
    np.testing.assert_allclose(theory.supervised_t_ratio(x, 10), ratio, rtol=1e-8)
