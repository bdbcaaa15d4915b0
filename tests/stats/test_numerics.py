"""The building blocks, against closed forms and SciPy."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from ccbench.stats.lfdr import _probit, local_fdr
from ccbench.stats.linalg import gene_blocks, orthonormalise, top_eigenpairs
from ccbench.stats.moderation import moderate
from ccbench.stats.outliers import find_outliers
from ccbench.stats.qvalue import null_proportion, qvalues
from ccbench.stats.regression import f_pvalues, t_pvalues
from ccbench.stats.robust import huber, mad


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_orthonormalise_drops_redundant_columns_whatever_their_scale(rng):
    a, b, c = rng.standard_normal((3, 10))
    basis, kept = orthonormalise(np.column_stack([a, 0 * a, 1e-12 * b, 1e9 * (a + b), c]))
    assert kept.tolist() == [0, 2, 4]
    np.testing.assert_allclose(basis.T @ basis, np.eye(3), atol=1e-12)


@pytest.mark.parametrize("size", [30, 320])  # dense, and Lanczos
@pytest.mark.parametrize("leading", [[9, 7, 5, 3], [9, 5, 5, 3], [9, 7, 0, 0]])
def test_top_eigenpairs(rng, size, leading):
    axes = np.linalg.qr(rng.standard_normal((size, size)))[0]
    gram = axes * np.r_[leading, leading[-1] * rng.random(size - 4)] @ axes.T
    values, vectors = top_eigenpairs(gram, 4)
    np.testing.assert_allclose(values, leading, atol=1e-10)
    np.testing.assert_allclose(gram @ vectors, vectors * values, atol=1e-10)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-10)


@pytest.mark.parametrize("shape", [(5, 1), (20, 9000), (3000, 6001)])
def test_gene_blocks_cover_each_gene_once(shape):
    genes = np.arange(shape[1])
    assert np.array_equal(np.concatenate([genes[block] for block in gene_blocks(*shape)]), genes)


@pytest.mark.parametrize("df", [3, 200, np.inf])
def test_far_tails(df):
    t = np.array([0, -2, 30.0])
    np.testing.assert_allclose(t_pvalues(t, df), 2 * stats.t.sf(np.abs(t), df))
    np.testing.assert_allclose(f_pvalues(t**2, 1, df), t_pvalues(t, df))


def lfdr_of(p):
    return local_fdr(stats.f.isf(p, 1, 30), 1, 30)


@pytest.mark.parametrize("dfs", [(1, 373), (12, 6), (46, 3700)])
def test_the_tabulated_probit_is_the_tails(rng, dfs):
    z = rng.uniform(-5.6, 5.6, 300)
    f = np.where(z < 0, 1 / stats.f.ppf(special.ndtr(z), *dfs[::-1]), stats.f.ppf(special.ndtr(-z), *dfs))
    np.testing.assert_allclose(_probit(*dfs)(np.log(f)), z, atol=1e-7)


def test_local_fdr_of_a_known_mixture(rng):
    z = rng.standard_normal(100_000) - 3 * (np.arange(100_000) < 20_000)
    exact = 1 / (1 + 0.25 * stats.norm.pdf(z + 3) / stats.norm.pdf(z))
    assert np.abs(lfdr_of(special.ndtr(z)) - exact).mean() < 0.03


@pytest.mark.parametrize("spread", [16.5, 17, 17.3, 17.6])
def test_local_fdr_beside_a_spike_of_tiny_pvalues(rng, spread):
    """Just under three quarters are clipped, which narrows the kernel. R's sva gives under 0.001 here."""
    p = t_pvalues(spread * rng.standard_normal(13_120), np.inf)
    assert lfdr_of(p)[p < 1e-5].max() < 0.01


def test_local_fdr_at_its_extremes():
    assert not lfdr_of(np.full(50, 1e-20)).any()
    assert (lfdr_of(np.full(50, 0.9)) == 1).all()


def test_qvalues_fall_back_on_benjamini_hochberg_and_skip_missing(rng):
    p = rng.random(100) * 0.5
    assert null_proportion(p) is None
    np.testing.assert_allclose(
        qvalues(np.append(p, np.nan)), np.append(stats.false_discovery_control(p), np.nan)
    )


def test_huber_minimises_its_loss(rng):
    predictors, scale = rng.standard_normal((2, 300)), np.full(300, 0.7)
    response = [1, -2] @ predictors + rng.standard_t(2, 300)
    best = optimize.minimize(lambda a: special.huber(1.345 * 0.7, response - a @ predictors).sum(), [0, 0])
    np.testing.assert_allclose(huber(predictors, response, 100, scale), best.x, atol=1e-3)
    assert mad(response) == pytest.approx(stats.median_abs_deviation(response, scale="normal"), rel=1e-5)


@pytest.mark.parametrize("size", [20, 1e6])
def test_planted_outliers_are_found(rng, size):
    basis = np.linalg.qr(rng.standard_normal((500, 3)))[0].T
    planted = np.arange(500) < 25
    response = [40, 10, -30] @ basis + rng.uniform(-1, 1, 500) + size * planted
    assert np.array_equal(find_outliers(basis, response)[1], planted)


def test_moderation_recovers_its_prior(rng):
    variances = 2 * 6 / rng.chisquare(6, 50_000) * rng.chisquare(4, 50_000) / 4
    result = moderate(variances, 4)
    assert (result.prior_df, result.prior_variance, result.df) == pytest.approx((6, 2, 10), rel=0.05)


def test_equal_variances_are_pooled():
    result = moderate(np.linspace(0.99, 1.01, 100), 4)
    assert (result.prior_df, result.df) == (np.inf, 400)
    np.testing.assert_allclose(result.variance, 1)
