import numpy as np
import pandas as pd
import pytest

from ccbench.analysis.auditing.background import counts_without_effect, values_without_effect
from ccbench.analysis.auditing.drawing import score
from ccbench.analysis.auditing.material import Material
from ccbench.analysis.auditing.relabelling import Labels
from ccbench.data.preparation import prepare
from ccbench.methods.call import Call
from ccbench.methods.fitting import fit
from ccbench.simulation.scenario import Scenario
from ccbench.stats.counts import enough_reads, log_cpm
from ccbench.study import Matrix, Study

X = np.repeat([0.0, 1.0], 3)


def draws(matrix, sheet, count=5, scenario=None, **design):
    prepared, rng = prepare(matrix, sheet, **design), np.random.default_rng(0)
    real = prepared.study
    labels = Labels(
        real.design, real.matrix.whitening, prepared.tested.columns, prepared.blocks, prepared.clusters
    )
    material = Material.of(real, labels, None, rng)
    scenario = Scenario(real.n_samples, real.n_genes, **scenario or {})
    return real, material, [material.draw(scenario, rng) for _ in range(count)]


def assert_like_noise(values):
    """No direction among the samples stands out, and the t test has its exact rate for old and new labels."""
    spectrum = np.linalg.eigvalsh(Matrix(values).gram())[1:]
    assert spectrum.max() / spectrum.min() < 1.2
    for x in (X, np.roll(X, 1)):
        assert np.mean(fit(Study(values, x), "none").p < 0.01) == pytest.approx(0.01, abs=0.003)


def test_three_against_three_without_the_real_effect_is_noise():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6, 20_000)) * np.sqrt(10 / rng.chisquare(10, 20_000))
    values += 8 + np.outer(X, rng.normal(0, 3, 20_000))
    assert_like_noise(values_without_effect(Study(values, X), rng))


def test_counts_lose_the_real_effect_by_thinning():
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 0.3, (6, 20_000)) + np.outer(X, rng.normal(0, 0.7, 20_000))
    counts = rng.poisson(np.exp(logs + rng.uniform(4, 7, 20_000))).astype(float)
    thinned = counts_without_effect(Study(Matrix(log_cpm(counts), counts=counts), X), rng)
    assert (thinned <= counts).all() and (thinned % 1 == 0).all()
    assert_like_noise(log_cpm(thinned[:, enough_reads(thinned, X[:, None])]))


def test_the_new_noise_along_x_has_the_hidden_factors():
    rng = np.random.default_rng(0)
    x, loadings = np.arange(20) % 2, rng.normal(size=1000)
    study = Study(np.outer(rng.normal(size=20), loadings) + rng.normal(size=(20, 1000)), x)
    along = np.vstack([study.tested_basis.T @ values_without_effect(study, rng) for _ in range(200)])
    across = study.expression - study.basis @ (study.basis.T @ study.expression)
    assert np.mean((along @ loadings) ** 2) == pytest.approx(np.sum((across @ loadings) ** 2) / 18, rel=0.3)


def test_datasets_keep_the_design_the_means_and_the_holes(data):
    matrix, sheet = data
    matrix = matrix.mask(np.random.default_rng(0).random(matrix.shape) < 0.05)
    design = {"test": "stage", "adjust": "age", "contrast": [("II", "I"), ("III", "I")]}
    real, _, datasets = draws(matrix, sheet, **design)
    for study, true in datasets:
        assert true.sum() == 30
        assert study.design.contrasts.keys() == real.design.contrasts.keys() != set()
        assert study.design.processing.keys() == {"batch"}
        np.testing.assert_array_equal(study.covariates, real.covariates)
        np.testing.assert_array_equal(study.matrix.missing, real.matrix.missing)
        np.testing.assert_array_equal(study.tested.sum(axis=0), real.tested.sum(axis=0))
        np.testing.assert_allclose(study.means(), real.means(), atol=0.3)
    assert len({study.tested.tobytes() for study, _ in datasets}) == 5


def test_counts_are_planted_as_counts_with_about_the_same_power(data):
    matrix, sheet = data
    logs = pd.DataFrame(np.random.default_rng(0).normal(10, 0.5, matrix.shape), matrix.index, matrix.columns)
    power = []
    for values in (logs, np.exp2(logs).round()):
        _, _, datasets = draws(values, sheet, 10, {"sigma_x2": 0.1}, test="group")
        power.append(np.mean([fit(study, "none").p[true] < 0.01 for study, true in datasets]))
    assert all(fit(study, "voom").p.size == 300 for study, _ in datasets)
    assert power[1] == pytest.approx(power[0], abs=0.1) and 0.5 < power[0] < 0.8


@pytest.mark.parametrize("tested", ["group", "stage"])
def test_repeated_samples_stay_valid_under_the_new_x(data, tested):
    """People differ a lot, and some have more samples. `group` varies within them, and `stage` does not."""
    matrix, sheet = data
    person = np.repeat(np.arange(15), [2, 2, 2, 2, 4] * 3)
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, matrix.shape) + rng.normal(0, 3, (300, 15))[:, person]
    matrix = pd.DataFrame(values, matrix.index, matrix.columns)
    real, _, datasets = draws(matrix, sheet.assign(person=person), 20, test=tested, subject="person")
    assert all(study.matrix.whitening is real.matrix.whitening for study, _ in datasets)
    assert len({study.tested.tobytes() for study, _ in datasets}) > 15
    rate = np.mean([fit(study, "none").p[~true] < 0.05 for study, true in datasets])
    assert rate == pytest.approx(0.05, abs=0.015)


def test_x_can_be_tied_to_the_components(data):
    _, material, datasets = draws(*data, 30, {"pc_rho2": 0.5}, test="age")
    shares = [np.sum((material.components.T @ study.tested_basis) ** 2) for study, _ in datasets]
    assert 1 - (1 - np.mean(shares)) * 34 / 30 == pytest.approx(0.5, abs=0.08)


def test_score_seeds_each_dataset_by_scenario_replicate_and_seed(data, monkeypatch):
    study, simulator, _ = draws(*data, count=0, test="group")
    scenario, checksums, simulate = Scenario(study.n_samples, study.n_genes), [], Material.draw

    def record_dataset(*arguments):
        dataset = simulate(*arguments)
        checksums.append(hash(dataset[0].expression.tobytes()))
        return dataset

    monkeypatch.setattr(Material, "draw", record_dataset)
    for name, replicate, seed in [("a", 0, 0), ("a", 1, 0), ("b", 0, 0), ("a", 0, 1), ("a", 0, 0)]:
        score(simulator, name, scenario, replicate, [Call("none")], seed)
    assert len(set(checksums[:4])) == 4
    assert checksums[4] == checksums[0]
