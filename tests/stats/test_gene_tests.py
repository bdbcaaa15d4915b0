import numpy as np
import pytest
from scipy import stats

from ccbench.methods.fitting import fit
from ccbench.stats.qvalue import benjamini_hochberg
from ccbench.study import Design, Matrix, Study


def test_holes_under_whitening_are_generalised_least_squares_on_the_observed_samples():
    rng = np.random.default_rng(0)
    covariance = np.kron(np.eye(8), 0.6 + 0.4 * np.eye(3))
    values, vectors = np.linalg.eigh(covariance)
    whitening = vectors / np.sqrt(values) @ vectors.T  # equal blocks keep the intercept constant
    x, y, missing = rng.normal(size=24), 50 + rng.normal(size=(24, 6)), rng.random((24, 6)) < 0.2
    matrix = Matrix(whitening @ np.where(missing, 49, y), missing=missing, whitening=whitening)
    result = fit(Study(matrix, whitening @ x), "none")
    for gene, seen in enumerate(~missing.T):
        design = np.column_stack([x, np.ones(24), y[:, gene]])[seen]
        turned = np.linalg.solve(np.linalg.cholesky(covariance[np.ix_(seen, seen)]), design)
        (effect, _), [rss], *_ = np.linalg.lstsq(turned[:, :2], turned[:, 2])
        se = np.sqrt(np.linalg.inv(turned[:, :2].T @ turned[:, :2])[0, 0] * rss / (seen.sum() - 2))
        np.testing.assert_allclose([result.effect[gene], result.se[gene]], [effect, se], rtol=1e-6)


def test_studies_of_one_matrix_share_its_products_and_are_each_charged_for_them():
    rng = np.random.default_rng(1)
    matrix = Matrix(rng.normal(size=(200, 3000)))
    first, second = (Study(matrix, rng.normal(size=200)) for _ in range(2))
    (gram, seconds), (again, charged) = (study.products.timed(study.gram) for study in (first, second))
    assert again is gram and charged > seconds / 2


def test_a_contrast_is_the_recoded_model(least_squares):
    rng = np.random.default_rng(2)
    x, y = np.eye(4)[np.arange(20) % 4, 1:], rng.normal(size=(20, 3))
    contrasts = {"D-B": [-1, 0, 1], "both": [[1, 0, 0], [0, 1, 0]]}
    tests = fit(Study(y, Design(20, x, contrasts=contrasts)), "none").contrasts
    one = np.hstack(least_squares(y[:, 0], x[:, 2], x[:, 1], x[:, 0] + x[:, 2]))
    np.testing.assert_allclose([tests["D-B"].effect[0], tests["D-B"].se[0], tests["D-B"].p[0]], one)
    assert tests["both"].p[0] == pytest.approx(least_squares(y[:, 0], x[:, :2], x[:, 2])[2])


@pytest.mark.parametrize("spread", [0.5, 3])
@pytest.mark.parametrize("levels", [2, 3])
def test_genomic_control_rescales_in_either_direction(spread, levels):
    rng = np.random.default_rng(3)
    x = np.eye(levels)[np.arange(30) % levels, 1:]
    values = rng.normal(size=(30, 2001))
    plain = fit(Study(values, x), "none")
    values += (spread - 1) * x @ plain.effect.reshape(2001, -1).T
    controlled = fit(Study(values, x), "none", options={"genomic_control": True})
    f = plain.statistic ** (2 if levels == 2 else 1)
    null = stats.f(levels - 1, 30 - levels)
    np.testing.assert_allclose(controlled.p, null.sf(f / np.median(f) * null.median()), rtol=1e-6)


def test_benjamini_hochberg_is_scipys():
    p = np.random.default_rng(4).random(200) ** 3
    np.testing.assert_allclose(
        benjamini_hochberg(np.append(p, np.nan))[:-1], stats.false_discovery_control(p)
    )
