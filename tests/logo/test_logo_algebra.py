"""The fast steps against the slow, obvious formulas."""

import numpy as np
import pytest

from ccbench.methods.logo.empirical_null import fit_null
from ccbench.methods.logo.regression import GeneRegression
from ccbench.methods.logo.rotation import rotate
from ccbench.methods.logo.samples import SampleResiduals
from ccbench.methods.logo.ties import distinct_genes, tie_inflation
from ccbench.study import Study

SHAPES = [(20, 90), (60, 25)]


def fitted(n_samples, n_genes):
    rng = np.random.default_rng(0)
    expression = rng.normal(size=(n_samples, 2)) @ rng.normal(size=(2, n_genes))
    expression += 7 + rng.normal(size=expression.shape)
    study = Study(expression, rng.normal(size=(n_samples, 2)), rng.normal(size=n_samples))
    rotation = rotate(study)
    weights = rng.uniform(0.2, 2, n_genes)
    weights /= weights.mean()
    complement = np.linalg.qr(study.basis, mode="complete")[0][:, 4:]
    return study, rotation, complement, weights, GeneRegression(rotation).fit(weights)


@pytest.mark.parametrize("shape", SHAPES)
def test_held_out_results_equal_refitting_without_the_gene(shape):
    study, rotation, complement, weights, fit = fitted(*shape)
    scaled = study.expression / rotation.scale
    residual, tested = complement.T @ scaled, study.tested_basis.T @ scaled
    for gene in range(study.n_genes):
        weighted = residual * np.where(np.arange(study.n_genes) == gene, 0, weights)
        inverse = np.linalg.inv(weighted @ residual.T + fit.ridge * np.eye(len(residual)))
        own = residual[:, gene]
        assert fit.errors[:, gene] == pytest.approx(
            tested[:, gene] - tested @ weighted.T @ inverse @ own, abs=1e-5
        )
        assert fit.noise[gene] == pytest.approx(own @ inverse @ own, rel=1e-4)
    assert fit.contrast.T @ scaled == pytest.approx(fit.errors * (1 - fit.leverage), abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_sandwich_equals_the_formula_with_the_whole_precision_matrix(shape):
    study, rotation, complement, weights, fit = fitted(*shape)
    scaled = study.expression / rotation.scale
    residual = complement.T @ scaled
    gram = (residual * weights) @ residual.T + fit.ridge * np.eye(len(residual))
    precision = complement @ np.linalg.solve(gram, complement.T)
    squares = (precision @ scaled) ** 2 / np.diagonal(precision)[:, None]
    shares = np.sum(fit.contrast**2, axis=1) * np.sum(complement**2, axis=1) / np.diagonal(precision)
    shares /= shares.sum()

    samples = SampleResiduals(rotation, fit)
    _, plain, sandwich = samples.variance_factors(shares)

    assert samples.shares(fit.contrast) == pytest.approx(shares, rel=1e-4)
    assert sandwich / plain == pytest.approx(shares @ squares / squares.mean(axis=0), rel=1e-4)


@pytest.mark.parametrize("df", [4, 200])
@pytest.mark.parametrize("effect_sd", [0, 30, 1e5])
def test_null_scale_is_recovered_whatever_the_size_of_the_effects(df, effect_sd):
    rng = np.random.default_rng(1)
    errors = 3 * rng.standard_t(df, (1, 40_000))
    errors[:, :4000] += effect_sd * rng.normal(size=4000)
    null = fit_null(errors, np.ones((3, 40_000), dtype=np.float32), df, None)
    assert np.sqrt(null.covariance.item()) == pytest.approx(3, rel=0.03)


def test_null_finds_the_blend_that_made_the_errors():
    rng = np.random.default_rng(2)
    rivals = np.vstack([np.ones(40_000), rng.gamma(3, 1 / 3, (2, 40_000))]).astype(np.float32)
    errors = np.sqrt([0.3, 0, 0.7] @ rivals) * rng.normal(size=(1, 40_000))
    null = None
    for _ in range(3):
        null = fit_null(errors, rivals, 1000, null)
    assert null.blend == pytest.approx([0.3, 0, 0.7], abs=0.04)


def test_ties_lift_the_variance_to_that_of_rounding():
    tied, untied = [0, 0, 0, 6, 6.1, 6.2], [0, 0.01, 0.02, 6, 6.1, 6.2]
    study = Study(np.array([tied, np.negative(tied), untied]).T, np.repeat([0, 1], 3))
    expected = (0.5 * 6**2 / 12) / (0.02 / 4)
    assert tie_inflation(study) == pytest.approx([expected, expected, 1])


def test_copies_of_a_gene_count_once():
    genes = np.random.default_rng(3).normal(size=(8, 70))
    assert distinct_genes(Study(np.hstack([genes, 5 - 2 * genes]))) == pytest.approx(70)


@pytest.mark.parametrize("strength", [1, 30, 3000])
def test_the_weakest_axes_are_resolved_however_strong_the_first(strength):
    rng = np.random.default_rng(4)
    expression = rng.normal(size=(40, 600)) + strength * np.outer(rng.normal(size=40), 2 + rng.random(600))
    study = Study(expression, rng.normal(size=40))
    rotation = rotate(study)
    scaled = expression / rotation.scale
    exact = np.linalg.svd(scaled - study.basis @ (study.basis.T @ scaled), compute_uv=False)[:38] ** 2
    assert rotation.eigenvalues[::-1] == pytest.approx(exact, rel=0.01)
