"""The fast algebra against slow, obvious versions, on continuous x and at other sizes than the references."""

import numpy as np
import pytest
from methods.studies import confounded_study, designs, ingredients, log_gap, residuals
from scipy import linalg, optimize, stats

from ccbench.methods.fitting import fit
from ccbench.methods.subsets import subset_grams
from ccbench.stats.robust import huber, mad
from ccbench.study import Study


@pytest.fixture(scope="module", params=[(25, 300, 1, 1, 0), (70, 500, 2, 1, 2)], ids=str)
def study(request):
    return confounded_study(*request.param)


def top(values, k):
    return np.linalg.svd(values, full_matrices=False)[0][:, :k]


def f_test(study, factors):
    null, full = (np.column_stack([design, factors]) for design in designs(study))
    before, after = ((residuals(study.expression, design) ** 2).sum(axis=0) for design in (null, full))
    gained, df = study.tested.shape[1], study.n_samples - full.shape[1]
    return stats.f.sf((before - after) / gained / (after / df), gained, df)


def uncorrected(study):
    """Each gene's effect, and its variance per unit of noise."""
    x = residuals(study.tested, designs(study)[0])[:, 0]
    return x @ study.expression / (x @ x), 1 / (x @ x)


@pytest.mark.parametrize("n_tested", [1, 3])
def test_pca_and_the_common_test(n_tested):
    study = confounded_study(n_tested=n_tested)
    null, full = designs(study)
    factors = top(residuals(study.expression, null), 4)
    result, design = fit(study, "pca", 4), np.column_stack([factors, full])
    coefficients, squares, *_ = np.linalg.lstsq(design, study.expression)
    variances = np.outer(squares / result.df, np.diag(np.linalg.inv(design.T @ design))[-n_tested:])
    assert log_gap(result.p, f_test(study, factors)) < 1e-8
    np.testing.assert_allclose(result.effect, coefficients[-n_tested:].T.squeeze(), atol=1e-9)
    np.testing.assert_allclose(result.se**2, variances.squeeze())


def test_ruv(study):
    null, full = designs(study)
    controls = study.expression[:, study.controls]
    assert log_gap(fit(study, "ruv2", 2).p, f_test(study, top(residuals(controls, null), 2))) < 1e-8
    components = top(residuals(study.expression, full), 2)
    shares = np.linalg.lstsq(controls.T @ components, uncorrected(study)[0][study.controls])[0]
    factors = components + residuals(study.tested, null) * shares
    assert log_gap(fit(study, "ruv4", 2).p, f_test(study, factors)) < 1e-8


def test_subset_grams(study):
    masks = np.random.default_rng(0).random((6, study.n_genes)) < np.linspace(0.05, 1, 6)[:, None]
    for mask, gram in zip(masks, subset_grams(study, masks), strict=True):
        genes = study.centred()[:, mask]
        np.testing.assert_allclose(gram, genes @ genes.T, atol=1e-8)


def mixed_model(y, design, kernel, restricted):
    """The best log likelihood, with that fit's coefficients and their covariance."""
    df = len(y) - restricted * design.shape[1]
    values, vectors = kernel
    y, design = vectors.T @ y, vectors.T @ design

    def at(log_delta):
        weights = 1 / (values + np.exp(log_delta))
        information = design.T * weights @ design
        beta = np.linalg.solve(information, design.T * weights @ y)
        squares = weights @ (y - design @ beta) ** 2
        twice = np.log(weights).sum() - df * np.log(squares) - restricted * np.linalg.slogdet(information)[1]
        return twice / 2, beta, np.linalg.inv(information) * squares / df

    start = max(np.linspace(-10, 10, 81), key=lambda point: at(point)[0])
    bounds = max(start - 0.25, -10), min(start + 0.25, 10)
    found = optimize.minimize_scalar(lambda point: -at(point)[0], bounds=bounds, options={"xatol": 1e-7})
    return at(found.x)


@pytest.mark.parametrize(("n_genes", "n_tested"), [(300, 1), (300, 2), (20, 1), (45, 2)])
def test_ice(n_genes, n_tested):
    study = confounded_study(30, n_genes, n_tested=n_tested)
    null, full = designs(study)
    standardised = stats.zscore(study.expression, ddof=1)
    kernel = np.linalg.eigh(standardised @ standardised.T / n_genes)
    likelihood, restricted = fit(study, "ice"), fit(study, "ice-reml")
    for gene in range(0, n_genes, n_genes // 15):
        y = study.expression[:, gene]
        ratio = 2 * (mixed_model(y, full, kernel, False)[0] - mixed_model(y, null, kernel, False)[0])
        assert log_gap(likelihood.p[gene], stats.chi2.sf(ratio, n_tested)) < 1e-4
        _, beta, covariance = mixed_model(y, full, kernel, True)
        beta, covariance = beta[-n_tested:], covariance[-n_tested:, -n_tested:]
        wald = beta @ np.linalg.solve(covariance, beta) / n_tested
        assert log_gap(restricted.p[gene], stats.f.sf(wald, n_tested, study.residual_df)) < 1e-4
        np.testing.assert_allclose(restricted.effect[gene], beta, atol=1e-5)
        np.testing.assert_allclose(restricted.se[gene] ** 2, np.diag(covariance), rtol=1e-4)


def test_ice_is_the_same_on_genes_that_are_already_standardised():
    given = ingredients()
    standardised = Study(**given | {"expression": stats.zscore(given["expression"])})
    assert log_gap(fit(standardised, "ice-reml").p, fit(Study(**given), "ice-reml").p) < 1e-6


def slow_peer(y, known, k, sweeps):
    (n, p), c = y.shape, known.shape[1]
    f = np.column_stack([known, top(residuals(y, known) if c else y, k)])
    w, s, tau = np.linalg.lstsq(f, y)[0].T, f.T @ f, np.full(p, 0.01)
    alpha = (0.001 + p / 2) / (0.1 + (w**2).sum(axis=0) / 2)
    prior = np.diag([100.0] * c + [1.0] * k)
    for _ in range(sweeps):
        v = np.linalg.inv(np.diag(alpha) + tau[:, None, None] * s)
        w = tau[:, None] * np.einsum("pij,jp->pi", v, f.T @ y)
        moments = v + w[:, :, None] * w[:, None]
        alpha = (0.001 + p / 2) / (0.1 + np.einsum("pkk->k", moments) / 2)
        covariance = np.linalg.inv(prior + np.tensordot(tau, moments, 1))
        f = (y * tau @ w + np.column_stack([known, np.zeros((n, k))]) @ prior) @ covariance
        f[:, :c] = known
        s = n * covariance + f.T @ f
        misfit = (y * (y - 2 * f @ w.T)).sum(axis=0) + 0.01 * n + np.tensordot(moments, s)
        tau = (0.1 + n / 2) / (10 + misfit / 2)
    return f[:, c:]


@pytest.mark.parametrize("name", ["peer", "peer-supervised"])
def test_peer(study, name):
    known = designs(study)[name == "peer-supervised"][:, 1:]
    known = (known - known.mean(axis=0)) / known.std(axis=0, ddof=1)
    early = fit(study, name, 3, options={"iterations": 5}).factors
    np.testing.assert_allclose(abs(early), abs(slow_peer(study.centred(), known, 3, 5)), atol=1e-4)
    assert log_gap(fit(study, name, 3).p, f_test(study, slow_peer(study.centred(), known, 3, 500))) < 0.02


def slow_leapp(y, x, k):
    n, p = y.shape
    unit = x / np.linalg.norm(x)
    mirror = unit + np.sign(unit[0]) * np.eye(n)[0]
    rotated = -np.sign(unit[0]) * (np.eye(n) - 2 * np.outer(mirror, mirror) / (mirror @ mirror)) @ y
    rest, sigma = rotated[1:], np.ones(p)
    for _ in range(11):
        v = top(rest / sigma, k)
        loadings, old, sigma = (rest / sigma).T @ v, sigma, (rest - v @ v.T @ rest).std(axis=0, ddof=1)
        if np.abs(sigma - old).sum() < 1e-4 * old.sum():
            break
    first, hat = rotated[0] / sigma, loadings @ np.linalg.pinv(loadings)
    plain, noise = first - hat @ first, np.sqrt(1 - np.diag(hat))
    start = first - loadings @ huber(loadings.T, first, 20)
    candidates, last = [], np.inf
    for threshold in np.arange(10 * round(np.abs(plain / noise).max() + 1), -1, -1) / 10:
        r, g = start, np.zeros(p)
        while True:
            old, g = g, r * (np.abs(r) > threshold * noise)
            if np.abs(g - old).max() < 1e-4:
                break
            r = plain + hat @ g
        count, squares = np.count_nonzero(g), np.sum((first - g - hat @ (first - g)) ** 2)
        if count > p / 2:
            break
        if abs(squares / (p - k - count) - last) > 1e-3:
            bic = (p - k) * np.log(squares / (p - k)) + (np.log(p - k) + 1) * (count + 1)
            candidates.append((bic, count, r / mad(r[g == 0])))
        last = squares / (p - k - count)
    return 2 * stats.norm.sf(np.abs(min(candidates, key=lambda each: each[:2])[2]))


@pytest.mark.parametrize("k", [1, 3, 6])
def test_leapp(study, k):
    null = designs(study)[0]
    expected = slow_leapp(residuals(study.expression, null), residuals(study.tested, null)[:, 0], k)
    assert log_gap(fit(study, "leapp", k).p, expected) < 1e-7


def test_cate(study):
    n, m = study.n_samples, study.residual_df
    r = linalg.null_space(designs(study)[1].T).T @ study.expression
    g = r.T @ top(r, 3) / np.sqrt(m)
    s = (r**2).mean(axis=0) - (g**2).sum(axis=1)
    result = fit(study, "cate", 3)
    for _ in range(result.progress.iterations):
        inverse = np.linalg.inv(np.eye(3) + g.T / s @ g)
        z = r / s @ g @ inverse
        moments, cross = m * inverse + z.T @ z, r.T @ z
        s = ((r**2).sum(axis=0) - 2 * (cross * g).sum(axis=1) + (g @ moments * g).sum(axis=1)) / m
        g = cross @ np.linalg.inv(moments)
    b, v = uncorrected(study)
    a = huber(g.T, b, 100, np.sqrt(s / n * (n - 1) / (study.tested**2).sum()))
    z = (b - g @ a) / np.sqrt(s * (v + a @ a / n))
    assert log_gap(result.p, 2 * stats.norm.sf(np.abs(z - np.median(z)) / mad(z))) < 1e-8


def test_bcconf(study):
    m = study.residual_df
    r = residuals(study.expression, designs(study)[1])
    loadings = r.T @ top(r, 3) / np.sqrt(m)
    s = ((r**2).sum(axis=0) - m * (loadings**2).sum(axis=1)) / (m - 3)
    b, v = uncorrected(study)
    a = np.linalg.solve(loadings.T / s @ loadings - study.n_genes / m * np.eye(3), loadings.T / s @ b)
    t = (b - loadings @ a) / np.sqrt(s * (v + a @ a / m))
    assert log_gap(fit(study, "bcconf", 3).p, 2 * stats.t.sf(np.abs(t), m - 3)) < 1e-8
