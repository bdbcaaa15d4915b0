import numpy as np
from methods.studies import log_gap
from sklearn.decomposition import fastica

from ccbench.methods.fitting import fit
from ccbench.simulation.backgrounds import synthetic_background
from ccbench.stats.ica import unmix
from ccbench.study import Study


def test_the_answer_is_fasticas():
    rng = np.random.default_rng(0)
    sources = np.vstack([rng.laplace(size=(3, 4000)), rng.uniform(-1, 1, (2, 4000))])
    white = np.linalg.svd(rng.standard_normal((5, 5)) @ sources, full_matrices=False)[2] * np.sqrt(4000)
    expected = fastica(white.T, whiten=False, tol=1e-14, random_state=0)[1]
    rotation, rounds = unmix(white, rng.standard_normal((5, 5)), 199, 1e-14)
    assert rounds < 50
    np.testing.assert_allclose(np.abs(rotation @ expected.T).max(axis=1), 1, atol=1e-9)


def test_isva_has_one_answer_among_nearly_gaussian_components():
    rng = np.random.default_rng(0)
    values, x, order = synthetic_background(60, 1500, rng), rng.standard_normal(60), rng.permutation(1500)
    first, rounded_otherwise = fit(Study(values, x), "isva", 8), fit(Study(values[:, order], x), "isva", 8, 5)
    assert first.progress.converged
    assert log_gap(first.p[order], rounded_otherwise.p) < 1e-5
