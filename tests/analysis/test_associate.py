import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ccbench import InputError, associate
from ccbench.data.factor_associations import factor_associations
from ccbench.methods.registry import METHODS


def test_results_match_least_squares_with_the_factors(data, least_squares):
    matrix, sheet = data
    result = associate(*data, test="group", adjust=["age", "batch"], categorical="batch", method="pca", k=2)
    known = sheet["age"], pd.get_dummies(sheet["batch"], drop_first=True)
    y, x = matrix.iloc[3].to_numpy(), sheet["group"] == "control"
    row = result.table.iloc[3]
    np.testing.assert_allclose(
        list(row[["effect", "se", "p"]]), np.hstack(least_squares(y, x, *known, result.factors))
    )
    plain = np.hstack(least_squares(y, x, *known))[[0, 2]]
    np.testing.assert_allclose(list(row[["uncorrected_effect", "uncorrected_p"]]), plain)
    assert "control minus case (the reference level)" in repr(result)


def test_f_test_reference_and_contrast(data, least_squares):
    matrix, sheet = data
    y, levels = matrix.iloc[0].to_numpy(), pd.get_dummies(sheet["stage"])
    row = associate(*data, test="stage", reference="ii", method="none").table.iloc[0]
    effect, _, p = least_squares(y, levels[["I", "III"]])
    np.testing.assert_allclose(list(row[["effect_I", "effect_III", "p"]]), [*effect, p])
    row = associate(*data, test="stage", contrast=["III", "II"], method="none").table.iloc[0]
    np.testing.assert_allclose(
        list(row[["effect", "se", "p"]]), np.hstack(least_squares(y, levels["III"], levels["I"]))
    )


def test_arrays_give_what_frames_give_and_stay_unchanged(data):
    matrix, sheet = data
    matrix.iloc[5, 7] = np.nan
    values = matrix.to_numpy().T.copy()
    plain = associate(values, (sheet["group"] == "control").to_numpy() * 1.0, adjust=sheet["age"].to_numpy())
    framed = associate(matrix, sheet, test="group", adjust="age")
    np.testing.assert_allclose(plain.table["p"], framed.table["p"], rtol=1e-4)
    assert plain.settings["method"] == "logo-auto"
    assert np.isnan(values[7, 5]) and values.flags.writeable


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].needs != "counts"])
def test_every_method_runs_with_missing_and_untestable_genes(data, method):
    matrix, sheet = data
    matrix.iloc[20], matrix.iloc[21], matrix.iloc[22, :3] = 5.0, np.nan, np.nan
    matrix.iloc[23] = 1.0 * (sheet["group"] == "case")
    table = associate(
        matrix, sheet, test="group", method=method, k=2, confounders="age", controls=matrix.index[100:]
    ).table
    assert list(table.index) == list(matrix.index)
    assert list(table["reason"].iloc[20:24]) == ["constant", "no values", "", "determined by the design"]
    assert (table["q"].isna() == (table["reason"] != "")).all()
    assert table["q"].iloc[:15].median() < table["q"].iloc[30:].median() / 10


SAME_STUDY = {
    "shuffled sheet": lambda m, s: (m, s.sample(frac=1, random_state=0)),
    "samples in rows": lambda m, s: (m.T, s),
    "sheet in QTL layout": lambda m, s: (m, s.T),
    "IDs in columns": lambda m, s: (m.reset_index(), s.reset_index().iloc[::-1, ::-1]),
    "IDs mangled by R": lambda m, s: (
        m.rename(columns=lambda i: f"X{i[2:]}.a"),
        s.rename(lambda i: f"{i[2:]}-A"),
    ),
    "BAM names": lambda m, s: (m.rename(columns=lambda i: f"/runs/{i}.bam"), s),
    "unknown annotation": lambda m, s: (m.assign(exons=np.arange(300)), s),
    "huge covariate": lambda m, s: (m, s.assign(age=s["age"] * 1e9 + 1e12)),
    "numbers as text": lambda m, s: (m.astype(str), s.assign(age=s["age"].astype(str))),
    "stray case and spaces": lambda m, s: (
        m,
        s.replace({"group": {"case": "case "}}).rename(columns=str.upper),
    ),
    "one odd label": lambda m, s: (m, s.assign(group=["Case.", *s["group"].iloc[1:]])),
}


@pytest.mark.parametrize("change", SAME_STUDY)
def test_the_form_of_the_input_does_not_matter(data, change):
    expected, found = (
        associate(*inputs, test="group", adjust="age", method="pca", k=2).table
        for inputs in (data, SAME_STUDY[change](*data))
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-7)


def test_dropped_samples_are_counted(data):
    matrix, sheet = data
    sheet.loc["s-5", "age"] = matrix["s-6"] = np.nan
    result = associate(matrix.iloc[:, 2:], sheet.iloc[:-1], test="group", adjust="age", method="pca", k=1)
    assert len(result.factors) == 31
    notes = " ".join(result.notes)
    for part in (
        "1 sample found only in the matrix",
        "2 samples found only in the sample sheet",
        "age: 's-5'",
    ):
        assert part in notes


FAULTS = {
    "duplicate sample IDs in the matrix: 's-0'": lambda m, s: (m.rename(columns={"s-1": "s-0"}), s, {}),
    "duplicate sample IDs in the sample sheet": lambda m, s: (m, s.rename({"s-1": "s-0"}), {}),
    "no sample IDs in common": lambda m, s: (m.set_axis(range(1, 37), axis=1), s.reset_index(drop=True), {}),
    "Did you mean 'age'": lambda m, s: (m, s, {"adjust": "aeg"}),
    "row 'g0', column 's-2' holds 'x'": lambda m, s: (m.assign(**{"s-2": ["x", *m["s-2"][1:]]}), s, {}),
    "is constant": lambda m, s: (m, s.assign(group="case"), {}),
    "adjusting for 'twin'": lambda m, s: (m, s.assign(twin=[1, 2] * 18), {"adjust": ["age", "twin"]}),
    "K = 35 is too large": lambda m, s: (m, s, {"k": 35}),
    "'unknown' for sample 's-0'": lambda m, s: (m, s.assign(age=["unknown", *range(35)]), {"adjust": "age"}),
    "numbers with text": lambda m, s: (
        m,
        s.assign(age=[f"{n // 2} y" for n in range(36)]),
        {"adjust": "age"},
    ),
    "both 'Aa' and 'aa'": lambda m, s: (m, s.assign(group=["Aa"] * 20 + ["aa"] * 16), {}),
    "both tested and adjusted": lambda m, s: (m, s, {"adjust": "group"}),
    "unknown level of group": lambda m, s: (m, s, {"reference": "normal"}),
    "joined to its samples by ID": lambda m, _: (m, np.arange(36), {}),
    "300 rows for 36 samples": lambda m, _: (m.to_numpy(), np.arange(36), {}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(data, message):
    matrix, sheet, settings = FAULTS[message](*data)
    with pytest.raises(InputError, match=message):
        associate(matrix, sheet, test="group", **settings)


def test_warnings_come_only_when_due(data):
    matrix, sheet = data
    assert associate(*data, test="group").warnings == ()
    broad = matrix + np.outer(np.random.default_rng(0).normal(0, 4, 300), sheet["group"] == "case")
    warnings = " ".join(associate(broad, sheet, test="group", method="pca", k=3).warnings)
    assert "removed most of the association" in warnings and "nearly predict group" in warnings
    sheet = sheet.assign(patient=np.arange(36) // 2, group=["contrl", *sheet["group"][1:]])
    warnings = " ".join(associate(matrix, sheet, test="group", method="none").warnings)
    assert all(part in warnings for part in ("--subject patient", "'contrl'"))


def test_stability_is_the_share_of_the_listed_runs(data):
    result = associate(*data, test="group", stability=True)
    runs, share = result.stability_runs, result.table["stability"]
    assert min(runs[name].nunique() for name in ("method", "k")) >= 3
    assert share.sum() == pytest.approx(runs["calls"].mean())
    assert share.iloc[:15].mean() > 0.5 > 0.1 > share.iloc[15:].mean()


def test_factor_associations_are_regression_and_anova(data):
    matrix, sheet = data
    factor = matrix.iloc[0]
    sheet.loc["s-0", "age"] = np.nan
    table = factor_associations(factor.to_frame(), sheet.assign(name=sheet.index)).set_index("variable")
    line = stats.linregress(sheet["age"][1:], factor[1:])
    np.testing.assert_allclose(list(table.loc["age", ["r2", "p"]]), [line.rvalue**2, line.pvalue])
    anova = stats.f_oneway(*(values for _, values in factor.groupby(sheet["stage"])))
    np.testing.assert_allclose(list(table.loc["stage", ["f", "p"]]), anova)
    assert "name" not in table.index
