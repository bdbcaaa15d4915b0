import numpy as np
import pytest

from ccbench.errors import InputError
from ccbench.simulation.backgrounds import leading_components
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario


def draw(source="noise", **values):
    return simulate(Scenario(**{"samples": 2000, "genes": 600} | values), source, np.random.default_rng(5))


def r2(columns, target):
    design = np.column_stack([np.ones(len(target)), columns])
    return 1 - np.linalg.lstsq(design, target)[1] / (len(target) * target.var(axis=0))


@pytest.mark.parametrize(
    "values",
    [
        {"sigma_x2": 0.25, "x": "genotype"},
        {"sigma_x2": 0.1, "sigma_u2": 0.3, "rho2": 0.5, "confounders": 3, "loadings": "heavy"},
        {"sigma_x2": 0.05, "programme_rho2": 0.5},
        {"recipe": "local", "gene_share": 0.9},
        {"recipe": "isva", "ratio": 4},
    ],
)
def test_the_recorded_effect_is_what_regression_on_the_truth_finds(values):
    data = draw(**values)
    design = np.column_stack([data.x, np.ones(len(data.x)), data.truth.confounders])
    estimate, rss = np.linalg.lstsq(design, data.expression)[:2]
    se = np.sqrt(rss / len(design) * np.linalg.inv(design.T @ design)[0, 0])
    assert np.abs((estimate[0] - data.truth.effect) / se).max() < 4.5
    assert np.abs(data.truth.effect / se).max() > 10


def test_variance_shares_are_as_asked():
    data = draw(genes=3000, sigma_x2=0.02, causal_fraction=0.5, sigma_u2=0.03)
    np.testing.assert_allclose(data.expression.std(axis=0, ddof=1), 1)
    assert np.count_nonzero(data.truth.effect) == 1500
    assert r2(data.x, data.expression).mean() == pytest.approx(0.02, rel=0.15)
    assert r2(data.truth.confounders, data.expression).mean() == pytest.approx(0.03, rel=0.15)


@pytest.mark.parametrize("count", [1, 5])
def test_rho2_is_the_true_squared_correlation(count):
    data = draw(sigma_u2=0.1, rho2=0.25, confounders=count)
    assert r2(data.truth.confounders, data.x) == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize("x", ["normal", "groups"])
def test_x_can_be_tied_to_the_backgrounds_components(x):
    data = draw("synthetic", samples=400, x=x, pc_rho2=0.4)
    assert r2(leading_components(data.truth.background, 5)[1], data.x) == pytest.approx(0.4, abs=0.04)


def test_effects_can_share_a_sign_or_follow_pc1():
    assert (draw(effects="positive").truth.effect >= 0).all()
    truth = draw("synthetic", samples=200, effects="pc1").truth
    loadings = leading_components(truth.background, 1)[1][:, 0] @ truth.background
    assert abs(np.corrcoef(loadings[truth.effect != 0], truth.effect[truth.effect != 0])[0, 1]) > 0.98


def test_the_smaller_group_is_the_noisier():
    data = draw(x="groups", group_fraction=1 / 6, group_noise=1, sigma_x2=0)
    smaller = data.x > 0
    assert smaller.sum() == 333
    ratio = data.expression[smaller].std(axis=0) / data.expression[~smaller].std(axis=0)
    assert ratio.mean() == pytest.approx(1.5, abs=0.05)


def test_isva_recipe_has_the_papers_counts():
    data = draw(recipe="isva", samples=50, genes=2000, ratio=4)
    causal = data.truth.effect != 0
    assert (data.x.sum(), *data.truth.confounders.sum(axis=0), causal.sum()) == (25, 25, 25, 200)
    assert 78 <= (causal & data.truth.confounded).sum() <= 97


def test_controls_are_null_and_a_record_has_its_stated_error():
    data = draw(sigma_u2=0.1, causal_fraction=0.95, confounder_error=0.4)
    assert data.controls.any()
    assert not data.truth.effect[data.controls].any()
    assert r2(data.recorded_confounders, data.truth.confounders) == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize(
    "values", [{"sigma_u2": 0.3, "rho2": 0.5, "confounders": 2, "confounder_fraction": 0.3}, {"pc_rho2": 0.5}]
)
def test_the_total_effect_is_what_plain_regression_finds(values):
    data = draw("synthetic", samples=1000, **values)
    slopes = np.polyfit(data.x, data.expression, 1)[0]
    assert np.abs(slopes - data.truth.of("total").effect).max() < 0.15
    assert np.abs(slopes - data.truth.of("specific").effect).max() > 0.3


def test_the_local_gene_and_the_confounder_have_their_shares():
    data = draw(recipe="local", gene_share=0.6)
    assert r2(data.x, data.expression[:, data.truth.effect != 0]) == pytest.approx([0.6], abs=0.04)
    data = draw(sigma_u2=0.1, confounder_fraction=0.25)
    explained = r2(data.truth.confounders, data.expression)
    assert data.truth.confounded.sum() == 150
    assert explained[~data.truth.confounded].max() < 0.01 < 0.15 < explained[data.truth.confounded].mean()


@pytest.mark.parametrize("alignment", [0.5, 1])
def test_effects_can_line_up_with_a_confounders_loadings(alignment):
    shares = {"causal_fraction": 0.5, "confounder_fraction": 0.5}
    truth = draw(
        samples=50, genes=4000, sigma_x2=0.001, sigma_u2=0.002, rho2=0.5, alignment=alignment, **shares
    ).truth
    np.testing.assert_array_equal(truth.confounded, truth.effect != 0)
    assert np.corrcoef(truth.effect, truth.indirect)[0, 1] == pytest.approx(alignment, abs=0.05)
    assert np.mean(truth.effect**2) == pytest.approx(0.001, rel=0.15)


def first_gene(scenario, background, rng):
    x, effect = rng.standard_normal(scenario.samples), 1.0 * (np.arange(scenario.genes) == 0)
    background += np.outer(x, effect)
    return {"expression": background, "x": x, "effect": effect, "confounders": x**2}


def draw_own(recipe):
    return simulate(Scenario(30, 40, "mine"), "noise", np.random.default_rng(0), {"mine": recipe})


def test_a_users_recipe_gives_a_whole_dataset():
    data = draw_own(first_gene)
    np.testing.assert_allclose(data.expression - data.truth.background, np.outer(data.x, data.truth.effect))
    assert data.study().controls.sum() == 4
    assert data.truth.confounders.shape == (30, 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"expression": np.ones((40, 30))}, "samples x genes"),
        ({"x": None}, "must return a dict"),
        ({"effect": np.full(40, np.nan)}, "missing"),
        ({"covariate": np.ones(30)}, "Did you mean 'covariates'"),
        ({"x": "text"}, "ValueError"),
    ],
)
def test_a_faulty_recipe_is_named_with_its_fault(change, message):
    with pytest.raises(InputError, match=f"recipe mine: .*{message}"):
        draw_own(lambda *given: first_gene(*given) | change)


def test_samples_can_differ_in_noise():
    uneven = draw(samples=500, sample_noise=0.4).expression.std(axis=1)
    assert np.log(uneven).std() == pytest.approx(0.4, rel=0.15)
    spread = np.sort(draw(samples=500, outlier=3).expression.std(axis=1))
    assert spread[-2:] == pytest.approx([1, np.sqrt(10)], rel=0.15)
