import numpy as np
import pandas as pd
import pytest

from ccbench import associate
from ccbench.data.preprocessing import preprocess
from ccbench.stats.counts import enough_reads, size_factors


def counts(rng, depth):
    means = np.outer(depth, rng.lognormal(4, 2, 2000))
    return rng.poisson(means * rng.gamma(20, 1 / 20, means.shape)).astype(float)


def test_scales_are_recognised():
    rng = np.random.default_rng(0)
    raw = counts(rng, np.ones(20))
    tpm = raw / rng.uniform(0.5, 5, 2000)
    beta = rng.beta(0.3, 0.6, raw.shape)
    cases = {
        "log-cpm": [
            raw,
            raw + (rng.random(raw.shape) < 0.3) * rng.random(raw.shape),
            raw // 100,
        ],
        "log2": [tpm, tpm + 30, tpm - 0.5, tpm / tpm.sum(axis=1, keepdims=True)],
        "ranks": [tpm - 5],
        "none": [
            np.log2(tpm + 1),
            np.log2(tpm + 0.1),
            beta,
            (100 * beta).round(),
            rng.normal(1e3, 9, raw.shape),
        ],
    }
    for expected, matrices in cases.items():
        assert [preprocess(matrix).transform for matrix in matrices] == [expected] * len(matrices)


def test_transforms_have_their_closed_forms():
    values = np.array([[0.2, 0.5, 0.8, 0.9]]).T
    np.testing.assert_allclose(preprocess(values, "logit").values[:3, 0], [-2, 0, 2], atol=1e-12)
    np.testing.assert_allclose(preprocess(values, "ranks").values[:2, 0], [-1.150349, -0.318639], atol=1e-6)


def test_sequencing_depth_is_not_an_effect():
    x = np.arange(30) % 2
    result = associate(counts(np.random.default_rng(1), 1 + 2 * x), x, method="none")
    assert (result.table["p"].dropna() < 0.01).mean() < 0.025
    assert set(result.table["reason"]) >= {"", "low counts"}
    assert "raw counts" in " ".join(result.notes)


def test_size_factors_match_edger(tmp_path, run_r):
    raw = counts(np.random.default_rng(2), [1, 2, 0.5, 3, 1])
    pd.DataFrame(raw.T).to_csv(tmp_path / "counts.csv", index=False)
    sizes = run_r(
        "edgeR", "y <- read.csv('counts.csv'); cat(calcNormFactors(y, method = 'RLE') * colSums(y))"
    )
    np.testing.assert_allclose(size_factors(raw)[0], sizes / np.exp(np.log(sizes).mean()), rtol=1e-4)


def test_the_filter_is_edgers_for_a_small_group_and_never_stricter(tmp_path, run_r):
    rng = np.random.default_rng(5)
    raw = counts(rng, rng.uniform(0.1, 0.5, 40))
    designs = [np.arange(40) < 3, np.arange(40) < 19, rng.normal(size=40)]
    np.savetxt(tmp_path / "y", raw.T)
    np.savetxt(tmp_path / "x", np.column_stack(designs))
    code = (
        "y <- as.matrix(read.table('y')); for (x in read.table('x')) cat(+filterByExpr(y, cbind(1, x)), '')"
    )
    kept = [enough_reads(raw, 1.0 * x[:, None]) for x in designs]
    edger = run_r("edgeR", code).reshape(3, -1)
    np.testing.assert_array_equal(kept[0], edger[0])
    assert (kept >= edger).all() and kept[1].sum() > edger[1].sum()


@pytest.mark.parametrize("gap", [np.nan, 0])
def test_size_factors_need_no_complete_gene(gap):
    rng = np.random.default_rng(6)
    sizes = np.exp(np.linspace(-1, 1, 100))
    values = np.outer(sizes, rng.lognormal(8, 2, 500)) * rng.lognormal(0, 0.1, (100, 500))
    values[:50, values[0].argmax()] *= 100  # totals would follow this gene
    values[rng.random(values.shape) < 0.1] = gap
    np.testing.assert_allclose(size_factors(values)[0], sizes, rtol=0.03)


@pytest.mark.parametrize("column", ["group", "stage"])
def test_incomplete_genes_are_tested_on_their_observed_samples(data, least_squares, column):
    matrix, sheet = data
    matrix = matrix.mask(np.random.default_rng(3).random(matrix.shape) < 0.08)
    result = associate(matrix, sheet, test=column, adjust="age", method="sva", k=2)
    x = pd.get_dummies(sheet[column], drop_first=True)
    expected = [np.hstack(least_squares(y, x, sheet["age"], result.factors)) for y in matrix.to_numpy()[:40]]
    names = ["effect", "se"] if column == "group" else ["effect_II", "effect_III", "se_II", "se_III"]
    np.testing.assert_allclose(result.table[[*names, "p"]][:40], expected, rtol=1e-6)


@pytest.mark.parametrize("method", ["logo", "cate", "ice-reml", "leapp"])
def test_filling_in_does_not_inflate_significance(method):
    """The hard case: holes fall only in the larger group, and a confounder goes with x."""
    rng = np.random.default_rng(4)
    x = 1.0 * (np.arange(60) < 12)
    values = rng.normal(size=(60, 4000)) + np.outer(x + rng.normal(size=60), rng.normal(size=4000))
    complete = associate(values, x, method=method, k=1).table["p"]
    values[12:, :2000][rng.random((48, 2000)) < 0.25] = np.nan
    holed = associate(values, x, method=method, k=1).table["p"]
    assert (holed[:2000].dropna() < 0.05).mean() < (complete < 0.05).mean() + 0.012


@pytest.mark.parametrize("method", ["pca", "logo"])
def test_a_gene_unseen_in_one_group_has_no_result(data, method):
    matrix, sheet = data
    matrix.iloc[0, :6] = np.nan
    table = associate(matrix, sheet.assign(rare=np.arange(36) < 6), test="rare", method=method).table
    assert np.isnan(table["p"].iloc[0]) and table["reason"].iloc[0] == "too few observed values"
