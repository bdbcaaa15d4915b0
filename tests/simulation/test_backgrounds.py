import numpy as np
import pytest
from scipy import stats

from ccbench.simulation.backgrounds import rank_normalise, subsample, synthetic_background


@pytest.fixture(scope="module")
def full_size():
    return [synthetic_background(375, 13120, np.random.default_rng(seed)) for seed in range(4)]


def test_synthetic_spectrum_is_like_geuvadis_and_has_no_gap(full_size):
    spectra = np.array([np.linalg.eigvalsh(y @ y.T)[:0:-1] for y in full_size])
    shares = (spectra / spectra.sum(axis=1, keepdims=True)).mean(axis=0)
    assert shares[0] == pytest.approx(0.12, abs=0.01)
    assert shares[:10].sum() == pytest.approx(0.41, abs=0.015)
    assert shares[:20].sum() == pytest.approx(0.49, abs=0.02)
    assert (shares[10:350] / shares[11:351]).max() < 1.2
    assert np.corrcoef(np.log(np.arange(1, 51)), np.log(shares[:50]))[0, 1] < -0.99


def test_synthetic_noise_is_heavy_tailed_and_uneven(full_size):
    y = full_size[0]
    top = np.linalg.eigh(y @ y.T)[1][:, -30:]
    residuals = y - top @ (top.T @ y)
    assert np.median(stats.kurtosis(residuals)) > 0.5
    assert np.log(residuals.var(axis=0)).std() > 0.25
    assert np.log(residuals.std(axis=1)).std() > 0.1


def test_rank_normalising_gives_normal_scores_and_drops_copies():
    y = np.random.default_rng(0).lognormal(size=(41, 3))
    normal = rank_normalise(np.column_stack([y, np.log(y[:, 0]), -y[:, 1], np.ones(41)]))
    scores = stats.norm.ppf((stats.rankdata(y, axis=0) - 0.5) / 41)
    np.testing.assert_allclose(normal, stats.zscore(scores, ddof=1), atol=1e-12)


def test_a_small_matrix_is_used_whole():
    y = np.random.default_rng(0).normal(size=(10, 30))
    np.testing.assert_allclose(subsample(y, 375, 13120, np.random.default_rng(1)), stats.zscore(y, ddof=1))


def test_a_subsample_avoids_genes_that_ties_made_constant():
    y = np.random.default_rng(0).normal(size=(100, 60))
    y[1:, :30] = 0
    assert np.isfinite(subsample(y, 6, 25, np.random.default_rng(1))).all()
