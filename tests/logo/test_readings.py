import numpy as np
import pytest
from scipy import stats

from ccbench.data.missing_values import fill_missing
from ccbench.methods.fitting import fit
from ccbench.study import Design, Matrix, Study

GENES = 1000


def background(rng, samples):
    """Genes with unequal noise, and three shared factors."""
    shared = rng.normal(size=(samples, 3)) @ rng.normal(0, 0.6, (3, GENES))
    return 8 + (shared + rng.normal(size=(samples, GENES))) * rng.lognormal(0, 0.3, GENES)


def groups(samples):
    return np.repeat([0.0, 1.0], samples // 2)


def confounded(rng, rho2, samples=80):
    """Twenty true genes, and a confounder that explains exactly `rho2` of x."""
    x, noise = groups(samples), rng.normal(size=samples)
    noise -= np.polyval(np.polyfit(x, noise, 1), x)
    confounder = rho2**0.5 * stats.zscore(x) + (1 - rho2) ** 0.5 * stats.zscore(noise)
    values = background(rng, samples) + np.outer(confounder, rng.normal(0, 0.6, GENES))
    values[:, :20] += 3 * x[:, None]
    return values, x, confounder


@pytest.mark.parametrize("rho2", [0.3, 0.5, 0.9])
def test_the_share_estimates_what_a_confounder_explains_of_x(rho2):
    values, x, confounder = confounded(np.random.default_rng(0), rho2)
    lead = fit(Study(values, x), "logo-auto").lead
    assert lead.share == pytest.approx(rho2, abs=0.06)
    assert np.corrcoef(lead.score, confounder)[0, 1] > 0.9


def test_under_a_confounder_the_specific_reading_leads_and_the_total_one_is_uncorrected():
    values, x, _ = confounded(np.random.default_rng(1), 0.35)
    study = Study(values, x)
    result = fit(study, "logo-auto")
    assert list(result.readings) == ["specific", "total"] and result.lead.reason == "partial"
    assert (result.q[:20] < 0.05).all() and (result.q[20:] < 0.05).sum() <= 4
    np.testing.assert_allclose(result.effect, fit(study, "logo").effect)
    total = fit(study, "logo-total")
    np.testing.assert_allclose(total.effect, values[x == 1].mean(axis=0) - values[x == 0].mean(axis=0))
    assert (total.q[20:] < 0.05).sum() > 100


def test_a_recorded_batch_overrules_a_high_share_but_an_unrelated_one_does_not():
    rng = np.random.default_rng(2)
    values, x, confounder = confounded(rng, 0.8)

    def lead(**processing):
        return fit(Study(values, Design(len(x), x, processing=processing)), "logo-auto").lead

    assert lead().reading == lead(plate=rng.normal(size=len(x))).reading == "total"
    for column in (confounder, x):
        overruled = lead(plate=rng.normal(size=len(x)), date=column)
        assert (overruled.reading, overruled.column) == ("specific", "date")


@pytest.mark.parametrize("samples", [6, 30])
def test_a_knock_out_is_led_by_the_total_reading_which_is_limma_trend(samples, run_r, tmp_path):
    rng, x = np.random.default_rng(3), groups(samples)
    values = background(rng, samples) + np.outer(x, rng.normal(0, 4, GENES))
    result = fit(Study(values, x), "logo-auto")
    assert result.lead.reading == "total"
    np.savetxt(tmp_path / "y.txt", values.T)
    code = f"y <- as.matrix(read.table('y.txt')); x <- rep(0:1, each = {samples // 2});"
    p = run_r("limma", code + "cat(eBayes(lmFit(y, cbind(1, x)), trend = TRUE)$p.value[, 2])")
    np.testing.assert_allclose(result.p, p, rtol=1e-6)


def test_the_factors_hold_the_error_rate_of_least_squares():
    rng, p = np.random.default_rng(9), []
    for _ in range(15):
        values, x, _ = confounded(rng, 0.3, samples=40)
        factors = fit(Study(values, x), "logo-auto").lead.factors
        p.append(fit(Study(values, x, factors), "none").p)
    assert np.mean(np.array(p)[:, 20:] < 0.05) < 0.0625 and np.mean(np.array(p)[:, :20] < 0.01) > 0.9


def test_a_small_noisy_group_is_no_pattern():
    rng, x = np.random.default_rng(4), np.repeat([1.0, 0.0], [10, 50])
    results = []
    for _ in range(10):
        values = background(rng, 60)
        values[:10] += 3**0.5 * values.std(axis=0) * rng.normal(size=(10, GENES))
        results.append(fit(Study(values, x), "logo-auto"))
    assert all(result.lead.reading == "specific" for result in results)
    assert np.mean([result.p < 0.01 for result in results]) < 0.0135


@pytest.mark.parametrize("method", ["logo", "logo-total"])
@pytest.mark.parametrize("levels", [2, 3])
def test_null_p_values_are_uniform_in_small_studies(method, levels):
    rng = np.random.default_rng(5)
    x = np.eye(levels)[np.arange(12) % levels, 1:]
    p = np.array([fit(Study(background(rng, 12), x), method).p for _ in range(30)])
    assert 0.006 < np.mean(p < 0.01) < 0.0125


def test_the_degrees_of_freedom_allow_for_few_genes_and_for_a_contrast_on_few_samples():
    rng = np.random.default_rng(6)
    df = fit(Study(rng.normal(size=(40, 60)), groups(40)), "logo").df
    assert df <= 1 / (1 / 38 + 2 / 60) + 1e-9
    heavy = rng.standard_t(3, size=(100, 2000))
    even, uneven = (fit(Study(heavy, 1.0 * (np.arange(100) < size)), "logo").df for size in (50, 3))
    assert uneven < even / 2


@pytest.mark.parametrize("method", ["logo", "logo-auto", "cate", "sva"])
@pytest.mark.parametrize("rates", [(0.25, 0.25), (0, 0.55)], ids=["anywhere", "in one group"])
def test_holes_neither_bias_effects_nor_inflate_the_tests(method, rates):
    rng, effects, covered, false = np.random.default_rng(7), [], [], []
    for _ in range(4):
        x = groups(60)
        values = background(rng, 60)
        values[:, :50] += 2 * x[:, None] * np.resize([1, -1], 50)
        missing = rng.random(values.shape) < np.where(x, rates[1], rates[0])[:, None]
        missing[:, 1::3] = False
        fill_missing(values, missing)
        result = fit(Study(Matrix(values, missing=missing), x), method, 3)
        signed = result.effect[:50] * np.resize([1, -1], 50)
        effects.append(signed)
        covered.append(abs(signed - 2) < stats.t.ppf(0.975, result.df[:50]) * result.se[:50])
        false.append(result.p[50:] < 0.05)
        assert result.lead is None or result.lead.reading == "specific"
    assert np.mean(effects) == pytest.approx(2, abs=0.07)
    assert np.mean(covered) > 0.89  # 200 intervals: 0.95 less four standard errors
    if method != "sva":  # it is inflated with no holes too
        assert np.mean(false) < 0.0625


@pytest.mark.parametrize("method", ["logo-auto", "sva", "ice-reml"])
def test_contrasts_of_one_fit_add_up(method):
    rng = np.random.default_rng(8)
    x = np.eye(3)[np.arange(30) % 3, 1:]
    design = Design(30, x, contrasts={"B-A": [1, 0], "C-A": [0, 1], "C-B": [-1, 1]})
    tests = fit(Study(background(rng, 30), design), method, 3).contrasts
    np.testing.assert_allclose(tests["C-B"].effect, tests["C-A"].effect - tests["B-A"].effect, atol=1e-10)
    assert all(test.df_tested == 1 for test in tests.values())
