import numpy as np
import pytest

from ccbench.data.preprocessing import preprocess
from ccbench.errors import InputError
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.thinning import plant_counts, thin


def draw(source="noise", **values):
    scenario = Scenario(**{"samples": 400, "genes": 500, "recipe": "counts", "x": "groups"} | values)
    return simulate(scenario, source, np.random.default_rng(2))


def test_thinned_counts_are_binomial():
    thinned = thin(np.full((3, 20_000), 200.0), np.array([[3.0], [2], [0]]), np.random.default_rng(0))
    chance = np.array([1, 1 / 2, 1 / 8])
    np.testing.assert_allclose(thinned.mean(axis=1), 200 * chance, rtol=0.005)
    np.testing.assert_allclose(thinned.var(axis=1), 200 * chance * (1 - chance), rtol=0.04)


def test_regression_finds_the_planted_log2_changes():
    data = draw(causal_fraction=0.5, effect_sd=0.7, confounder_sd=0.4, rho2=0.5, group_fraction=0.25)
    design = np.column_stack([data.x, data.truth.confounders, np.ones(400)])
    found = np.linalg.lstsq(design, data.expression)[0] * np.ptp(data.x)
    planted = data.truth.effect * np.ptp(data.x)
    assert np.polyfit(planted, found[0], 1)[0] == pytest.approx(1, abs=0.05)
    assert planted[planted != 0].std() == pytest.approx(0.7, rel=0.1)
    assert 2 * found[1].std() / np.ptp(data.x) == pytest.approx(0.4, rel=0.15)
    plain = np.polyfit(data.x, data.expression, 1)[0]
    assert np.std(plain - data.truth.of("total").effect) < 0.3 * np.std(plain - data.truth.effect)


def test_values_are_those_that_associate_would_make():
    data = draw("synthetic", samples=20, effect_sd=0.3)
    made = preprocess(data.counts)
    assert made.kept.all()
    np.testing.assert_allclose(data.expression, made.values)
    np.testing.assert_array_equal(data.rows(np.arange(9)).study().matrix.counts, data.counts[:9])


def test_real_counts_are_filtered_first_and_only_lose_reads():
    real = np.random.default_rng(0).poisson(np.repeat([0.3, 80], 100), (8, 200))
    data = draw(real, samples=8)
    assert data.counts.shape == (8, 100)
    assert (data.counts <= real[:, 100:]).all()
    np.testing.assert_array_equal((data.counts < real[:, 100:]).any(axis=0), data.truth.effect != 0)
    with pytest.raises(InputError, match="raw counts"):
        draw(np.log1p(real))


def test_huge_effects_leave_every_gene_testable():
    rng, x = np.random.default_rng(0), np.repeat([-1.0, 1], 3)
    counts = rng.poisson(50, (6, 400)) * ((x > 0)[:, None] | (np.arange(400) < 200))
    data = plant_counts(counts, x, Scenario(6, 400, effect_sd=50, causal_fraction=0.5), rng)
    assert data.counts.any(axis=0).all()
    assert np.abs(2 * data.truth.effect).max() == pytest.approx(8)
