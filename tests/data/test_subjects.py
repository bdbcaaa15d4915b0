import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ccbench import InputError, associate
from ccbench.data.preparation import prepare
from ccbench.methods.fitting import fit


def repeated(sizes, between_sd, seed=0):
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(len(sizes)), sizes)
    values = between_sd * rng.normal(size=(len(sizes), 4000))[person] + rng.normal(size=(person.size, 4000))
    return values, pd.DataFrame({"person": person})


def test_blocking_is_the_paired_t_test():
    values, sheet = repeated([2] * 8, 2)
    table = associate(values, sheet.assign(x=[0, 1] * 8), test="x", subject="person", method="none").table
    np.testing.assert_allclose(table["p"], stats.ttest_rel(values[1::2], values[::2]).pvalue)


def test_averaging_is_the_t_test_on_means():
    values, sheet = repeated([3] * 8, 2)
    result = associate(
        values, sheet.assign(x=sheet["person"] < 4), test="x", subject="person", method="pca", k=1
    )
    means = values.reshape(8, 3, -1).mean(axis=1)
    np.testing.assert_allclose(result.table["uncorrected_p"], stats.ttest_ind(means[:4], means[4:]).pvalue)
    assert list(result.factors.index) == list("01234567")


@pytest.mark.parametrize("between_sd", [0, 0.5, 2])
def test_a_small_group_with_fewer_repeats_is_calibrated(between_sd):
    values, sheet = repeated([1] * 5 + [6] * 15, between_sd)
    table = associate(
        values, sheet.assign(x=sheet["person"] < 5), test="x", subject="person", method="none"
    ).table
    assert 0.035 < (table["p"] < 0.05).mean() < 0.065


def test_weighted_results_are_weighted_least_squares():
    values, sheet = repeated([1, 2, 5] * 4, 0.5)
    sheet["x"] = sheet["person"] % 2
    result = associate(values, sheet, test="x", subject="person", method="pca", k=2)
    whitening = result.prepared.weighting.matrix
    roots = np.sqrt(np.diag(whitening.T @ whitening))[:, None]
    np.testing.assert_allclose(roots[:3, 0] ** 2 / roots[0] ** 2, [1, 1 / 0.6, 1 / 0.36], rtol=0.05)
    design = np.column_stack([np.arange(12) % 2, np.ones(12), result.factors])
    means = pd.DataFrame(values).groupby(sheet["person"]).mean().to_numpy()
    np.testing.assert_allclose(result.table["effect"], np.linalg.lstsq(roots * design, roots * means)[0][0])


def test_replicates_within_a_person_and_condition_do_not_count_twice():
    values, sheet = repeated([3] * 16, 1)
    sheet = pd.DataFrame({"person": sheet["person"] // 2, "x": sheet["person"] % 2})
    table = associate(values, sheet, test="x", subject="person", method="none").table
    assert 0.035 < (table["p"] < 0.05).mean() < 0.065


def visits(*times, slope_sd=0.0, genes=3000):
    """Null genes, each with its own correlation, for a subject per list of times."""
    rng = np.random.default_rng(0)
    rows = [(who, "ab"[who % 2], time) for who, own in enumerate(times) for time in own]
    sheet = pd.DataFrame(rows, columns=["who", "group", "time"])
    own, slopes = rng.normal(size=(2, len(times), genes))[:, sheet["who"]]
    correlation = rng.beta(2, 2, genes)
    values = np.sqrt(correlation) * own + np.sqrt(1 - correlation) * rng.normal(size=own.shape)
    values += slope_sd * slopes * sheet[["time"]].to_numpy()
    return values, sheet.assign(visit="t" + sheet["time"].astype(str))


def plain_fit(values, sheet, **design):
    prepared = prepare(values, sheet, subject="who", **design)
    return prepared, fit(prepared.study, "none")


def test_the_consensus_and_its_effects_are_limmas(tmp_path, run_r):
    values, sheet = visits(*[[0, 1]] * 8, *[[0], [1]] * 6, genes=120)
    np.savetxt(tmp_path / "y", values.T)
    sheet.to_csv(tmp_path / "s")
    prepared, ours = plain_fit(values, sheet, test="visit")
    theirs = run_r(
        "statmod",
        "library(limma); y <- as.matrix(read.table('y')); s <- read.csv('s'); d <- model.matrix(~ visit, s); "
        "r <- suppressWarnings(duplicateCorrelation(y, d, block = s$who))$consensus; "
        "f <- lmFit(y, d, block = s$who, correlation = r); cat(r, f$coefficients[, 2])",
    )
    assert prepared.settings["correlation"] == pytest.approx(theirs[0], abs=0.005)
    np.testing.assert_allclose(ours.effect, theirs[1:], atol=0.005)


def test_holes_are_left_out_of_generalised_least_squares():
    values, sheet = visits(*[[0, 1]] * 8, *[[0], [1]] * 6, genes=120)
    values[[0, 20], 0] = np.nan
    prepared, ours = plain_fit(values, sheet, test="time")
    who, seen = sheet[["who"]].to_numpy(), ~np.isnan(values[:, 0])
    covariance = np.where(np.eye(28), 1, prepared.settings["correlation"] * (who == who.T))[seen][:, seen]
    design = np.column_stack([sheet["time"], np.ones(28)])[seen]
    weighted = np.linalg.solve(covariance, design).T
    assert ours.effect[0] == pytest.approx(np.linalg.solve(weighted @ design, weighted @ values[seen, 0])[0])


def test_a_mean_is_of_the_observed_samples():
    values, sheet = visits(*[[0] * 3] * 8, genes=60)
    values[0, 0] = np.nan
    means = np.nanmean(values[:, 0].reshape(8, 3), axis=1)
    effect = plain_fit(values, sheet, test="group")[1].effect[0]
    assert effect == pytest.approx(means[1::2].mean() - means[::2].mean())


def test_slopes_that_differ_give_the_t_test_of_the_subjects_slopes():
    values, sheet = visits(*[range(5)] * 8, slope_sd=0.5)
    slopes = np.einsum("t,stg->sg", np.arange(-2, 3) / 10, values.reshape(8, 5, -1))
    found = plain_fit(values, sheet, test="time")[1]
    np.testing.assert_allclose(
        [found.effect, found.p], [slopes.mean(axis=0), stats.ttest_1samp(slopes, 0)[1]]
    )
    found = plain_fit(values, sheet, formula="group * time", test="group:time")[1]
    np.testing.assert_allclose(found.p, stats.ttest_ind(slopes[1::2], slopes[::2]).pvalue)
    found = plain_fit(values, sheet, test="visit", contrast=("t4", "t0"))[1]
    np.testing.assert_allclose(found.p, stats.ttest_rel(values[4::5], values[::5]).pvalue)


def test_an_f_test_of_visits_is_calibrated_or_refused():
    values, sheet = visits(*[range(5)] * 8, slope_sd=0.5)
    assert 0.035 < np.mean(plain_fit(values, sheet, test="visit")[1].p < 0.05) < 0.065
    values, sheet = visits(*[range(5)] * 8, slope_sd=np.resize([3, 0, 0, 0], 3000))
    with pytest.raises(InputError, match="one --contrast at a time"):
        plain_fit(values, sheet, test="visit")


@pytest.mark.parametrize(("test", "df"), [("time", 31), ("visit", 28)])
def test_slopes_that_agree_keep_every_degree_of_freedom(test, df):
    prepared = plain_fit(*visits(*[range(5)] * 8), test=test)[0]
    assert (prepared.study.residual_df, prepared.warnings) == (df, ())


def test_groups_of_subjects_are_compared_at_one_visit():
    values, sheet = visits(*[[0, 1, 2]] * 10)
    expected = stats.ttest_ind(values[3::6], values[::6]).pvalue
    found = plain_fit(values, sheet, formula="group * visit", test="group")[1]
    np.testing.assert_allclose(found.p, expected)
    cells = sheet.assign(cell=sheet["group"] + sheet["visit"])
    np.testing.assert_allclose(plain_fit(values, cells, test="cell", contrast=("bt0", "at0"))[1].p, expected)


@pytest.mark.parametrize(
    ("times", "slope_sd", "design", "most_df"),
    [
        ([[0, 1]] * 10 + [[0], [1]] * 5, 0, {"test": "visit"}, 28),
        ([range(6), range(3), range(2)] * 4, 1, {"test": "time"}, 11),
        ([range(4), range(3), range(1, 4), range(2)] * 2, 0, {"test": "group", "adjust": "visit"}, 6),
    ],
)
def test_unbalanced_designs_are_calibrated(times, slope_sd, design, most_df):
    prepared, found = plain_fit(*visits(*times, slope_sd=slope_sd, genes=8000), **design)
    assert prepared.study.n_samples == sum(map(len, times)) and prepared.study.residual_df <= most_df
    assert 0.006 < np.mean(found.p < 0.01) < 0.014  # 3.6 standard errors


def test_one_subject_in_a_group_is_refused():
    with pytest.raises(InputError, match="more than one who"):
        plain_fit(*visits(range(6), range(6)), formula="group * time", test="group:time")


def test_undeclared_replicates_are_noticed():
    values, sheet = repeated([3] * 8, 2)
    x = sheet["person"] < 4
    for name, cells in ("flask", sheet["person"]), ("replicate", sheet["person"] % 4):
        with pytest.raises(InputError, match=f"--subject {name}, or --independent"):
            prepare(values, pd.DataFrame({"x": x, name: cells}), test="x")
    assert prepare(values, sheet.assign(x=x), test="x", independent=True).warnings == ()
    flagged = pd.DataFrame({"x": x, "bad_replicate": sheet["person"] % 4 == 0})
    assert prepare(values, flagged, test="x").study.n_samples == 24
    assert "8 sets of near copies" in prepare(values, x.to_numpy()).warnings[0]
    assert (
        prepare(repeated([3] * 8, 0)[0], pd.DataFrame({"x": x, "flask": sheet["person"]}), test="x").warnings
        == ()
    )
