"""What a user relies on: calibration, power, invariances and clear refusals."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ccbench.errors import FitError
from ccbench.methods.fitting import fit
from ccbench.scoring.oracle import oracle
from ccbench.simulation.backgrounds import rank_normalise, synthetic_background
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
from ccbench.stats.qvalue import qvalues
from ccbench.study import Study


def draw(samples=100, genes=2000, seed=0, **knobs):
    return simulate(Scenario(samples, genes, **knobs), "synthetic", np.random.default_rng(seed))


def logo(expression, tested, covariates=None):
    return fit(Study(expression, tested, covariates), "logo")


def rates(result, dataset):
    """The false-positive rate over its nominal 0.01, and the true-positive rate."""
    causal = dataset.truth.effect != 0
    return np.mean(result.p[~causal] < 0.01) / 0.01, np.mean(result.p[causal] < 0.01)


def without_components(expression, count):
    components = np.linalg.svd(expression, full_matrices=False)[0][:, :count]
    return expression - components @ (components.T @ expression)


@pytest.mark.parametrize(
    ("samples", "genes", "knobs"),
    [
        (6, 4000, {"x": "groups"}),
        (20, 1000, {"sigma_u2": 0.1, "rho2": 0.5}),
        (100, 2000, {"sigma_u2": 0.01, "rho2": 0.9}),
        (100, 2000, {"x": "groups", "group_fraction": 1 / 6, "group_noise": 2}),
        (100, 2000, {"x": "groups", "group_fraction": 0.02}),
        (100, 2000, {"sample_noise": 0.5, "outlier": 5}),
        (150, 160, {"sigma_u2": 0.03, "rho2": 0.5}),
        (300, 150, {"sigma_u2": 0.03, "rho2": 0.5}),
    ],
)
def test_false_positive_rate_is_near_nominal(samples, genes, knobs):
    datasets = [draw(samples, genes, seed, **knobs) for seed in range(16_000 // genes)]
    inflation = np.mean([rates(logo(d.expression, d.x), d)[0] for d in datasets])
    assert 0.3 < inflation < 1.25


def test_corrects_a_weak_confounder_that_defeats_pca_with_the_power_of_the_oracle():
    dataset = draw(200, 4000, sigma_u2=0.01, rho2=0.7)
    study = Study(dataset.expression, dataset.x)
    inflation, power = rates(fit(study, "logo"), dataset)
    assert inflation < 1.4 < 2 < rates(fit(study, "pca", 12), dataset)[0]
    assert power > rates(oracle(study, dataset, 12), dataset)[1]


def test_effects_are_per_unit_of_x_and_their_intervals_cover():
    dataset = draw(100, 4000, sigma_x2=0.05, sigma_u2=0.05, rho2=0.3)
    result, truth = logo(dataset.expression, 3 - 10 * dataset.x), dataset.truth.effect / -10
    assert result.effect @ truth / (truth @ truth) == pytest.approx(1, abs=0.03)
    covered = np.abs(result.effect - truth) < stats.t.ppf(0.975, result.df) * result.se
    assert covered.mean() == pytest.approx(0.95, abs=0.015)
    assert result.p == pytest.approx(2 * stats.t.sf(np.abs(result.effect / result.se), result.df))


def test_a_dense_effect_is_flagged_and_only_logo_dense_finds_it():
    dataset = draw(200, 4000, sigma_x2=0.03, causal_fraction=0.7)
    study = Study(dataset.expression, dataset.x)
    plain, dense = fit(study, "logo"), fit(study, "logo-dense")
    assert plain.diagnostics["dense_ratio"] > 3
    assert "use logo-dense" in plain.progress.notes[0]
    assert rates(plain, dataset)[1] < 0.2
    assert rates(dense, dataset)[0] < 1.5
    assert rates(dense, dataset)[1] > 0.85 * rates(oracle(study, dataset, 12), dataset)[1]


def test_a_sparse_effect_raises_no_flag():
    dataset = draw()
    result = logo(dataset.expression, dataset.x)
    assert result.diagnostics["dense_ratio"] == pytest.approx(1, abs=0.25)
    assert result.progress.converged and not result.progress.notes


@pytest.mark.parametrize("method", ["logo", "logo-dense"])
def test_three_levels_give_an_f_test_that_ignores_the_reference_level(method):
    rng = np.random.default_rng(0)
    levels = np.eye(3)[np.arange(90) % 3]
    expression = synthetic_background(90, 4000, rng)
    expression[:, :200] += (2 * levels[:, 1] - levels[:, 2])[:, None] * np.resize([1, -1], 200)
    result, recoded = (fit(Study(expression, columns), method) for columns in (levels[:, 1:], levels[:, :2]))
    assert result.effect[:200:2].mean(axis=0) == pytest.approx([2, -1], abs=0.06)
    assert np.std(result.effect[200:] / result.se[200:], axis=0) == pytest.approx([1, 1], abs=0.1)
    assert 0.03 < np.mean(result.p[200:] < 0.05) < 0.065
    assert recoded.statistic == pytest.approx(result.statistic, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("shape", [(40, 600), (150, 80)])
def test_invariant_to_order_scale_and_the_covariates_effects(shape):
    dataset, rng = draw(*shape), np.random.default_rng(1)
    age = dataset.x + rng.normal(size=shape[0])
    rows, genes = rng.permutation(shape[0]), rng.permutation(shape[1])
    scales = 10 ** rng.uniform(-6, 6, shape[1])
    changed = (dataset.expression + 1000 + np.outer(age, rng.normal(size=shape[1]))) * scales
    before = logo(dataset.expression, dataset.x, age)
    after = logo(changed[rows][:, genes], dataset.x[rows], age[rows])
    assert after.statistic == pytest.approx(before.statistic[genes], abs=1e-4)
    assert after.se == pytest.approx((before.se * scales)[genes], rel=1e-4)
    assert np.array_equal(logo(dataset.expression, dataset.x, age).p, before.p)


def test_a_huge_effect_neither_rounds_p_to_zero_nor_disturbs_other_genes():
    dataset = draw(300, 2000)
    expression = dataset.expression.copy()
    expression[:, 0] += 3e4 * dataset.x
    result = logo(expression, dataset.x)
    assert 0 < result.p[0] < 1e-300
    assert result.effect[0] == pytest.approx(3e4, abs=1)
    assert result.se[1:] == pytest.approx(logo(dataset.expression, dataset.x).se[1:], rel=0.02)


@pytest.mark.parametrize("genes", [2000, 80])
def test_duplicating_every_sample_adds_no_evidence(genes):
    dataset = draw(60, genes)
    once, twice = (
        logo(dataset.expression, dataset.x),
        logo(np.tile(dataset.expression, (2, 1)), np.tile(dataset.x, 2)),
    )
    assert twice.statistic == pytest.approx(once.statistic, rel=0.05, abs=0.02)
    assert "In 60 direction" in twice.progress.notes[0]


@pytest.mark.parametrize("after", [np.asarray, lambda y: y.round(3), lambda y: y.round(1), rank_normalise])
def test_removed_factors_are_found_and_adjusted_for(after):
    dataset = draw(120, 4000)
    result = logo(after(without_components(dataset.expression, 10)), dataset.x)
    inflation, power = rates(result, dataset)
    assert inflation < 1.4 and power > 0.8 * rates(logo(dataset.expression, dataset.x), dataset)[1]
    assert "In 10 direction" in result.progress.notes[0]


def test_few_genes_that_sum_to_zero_keep_their_power():
    dataset = draw(300, 100)
    centred = dataset.expression - dataset.expression.mean(axis=1, keepdims=True)
    assert (
        rates(logo(centred, dataset.x), dataset)[1]
        >= 0.8 * rates(logo(dataset.expression, dataset.x), dataset)[1]
    )


def test_zeros_that_line_up_with_three_samples_by_chance_are_not_called():
    rng = np.random.default_rng(0)
    logs = np.log1p(rng.poisson(rng.lognormal(0, 2, 6000), (6, 6000)) * rng.uniform(0.9, 1.1, (6, 1)))
    result = logo(logs[:, np.ptp(logs, axis=0) > 0], np.repeat([0, 1], 3))
    assert qvalues(result.p).min() > 0.05
    assert "tied values" in result.progress.notes[-1]


def test_refusals_name_their_cause():
    rng = np.random.default_rng(0)
    noise, x = rng.normal(size=(40, 500)), rng.normal(size=40)
    centred = x - x.mean()
    x_removed = noise - np.outer(centred, centred @ noise) / (centred @ centred)
    one_count_each = np.eye(6)[:, rng.integers(6, size=500)]
    for expression, tested, cause in [
        (noise[:, :49], x, "at least 50 and there are 49"),
        (one_count_each, x[:6], "repeat the same values"),
        (noise[:4], x[:4], "4 samples leave 2"),
        (noise, np.arange(40) == 0, "single sample"),
        (noise, np.append(x[1:], 1000), "single sample"),
        (x_removed.round(3), x, "regressed out"),
    ]:
        with pytest.raises(FitError, match=cause):
            logo(expression, tested)


def test_a_batch_of_one_among_the_covariates_only_drops_that_sample():
    dataset = draw()
    adjusted = logo(dataset.expression, dataset.x, np.arange(100) == 0)
    assert adjusted.statistic == pytest.approx(
        logo(dataset.expression[1:], dataset.x[1:]).statistic, abs=0.01
    )


@pytest.mark.parametrize("shape", [(6, 100_000), (200, 10_000), (2000, 200)])
def test_peak_memory_is_under_five_times_the_matrix(shape):
    rng = np.random.default_rng(0)
    expression, x = rng.normal(size=shape), np.arange(shape[0]) % 2
    logo(expression[:, :100], x)  # so that imports are not counted
    tracemalloc.start()
    logo(expression, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * expression.nbytes


def test_sex_in_real_counts_finds_y_genes_first(shared_dir):
    folder = shared_dir / "data/lcl_montgomery_pickrell"
    counts, samples, genes = (
        pd.read_csv(folder / name, sep="\t", index_col=0)
        for name in ("expression.tsv.gz", "samples.tsv", "genes.tsv")
    )
    result = logo(
        np.log2(1 + 1e6 * counts / counts.sum()).to_numpy().T, samples["sex"] == samples["sex"].iloc[0]
    )
    assert genes["y_specific"].iloc[np.argsort(result.p)[:4]].all()
    assert 10 < np.count_nonzero(qvalues(result.p) < 0.05) < 60
