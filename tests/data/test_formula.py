import numpy as np
import pandas as pd
import pytest

from ccbench import InputError
from ccbench.data.preparation import prepare
from ccbench.methods.fitting import fit


@pytest.fixture
def study():
    rng = np.random.default_rng(3)
    sheet = pd.DataFrame(
        {
            "genotype": ["WT", "KO"] * 20,
            "time": rng.permutation(["early", "mid", "late", "mid"] * 10),
            "age": rng.uniform(20, 70, 40).round(1),
            "dose (mg/kg)": rng.uniform(1, 9, 40).round(2),
        },
        [f"s{number}" for number in range(40)],
    )
    hidden = np.outer(rng.normal(size=200), rng.normal(size=40) + (sheet["time"] == "late"))
    values = rng.normal(8, 1, (200, 40)) + hidden
    return pd.DataFrame(values, [f"g{number}" for number in range(200)], sheet.index), sheet


def uncorrected(study, **design):
    return fit(prepare(*study, **design).study, "none", options={"moderated": True})


# Our options; then R's formula, and the contrasts that it tests together.
IN_LIMMA = [
    (
        {"formula": "~ genotype * time + age", "test": "time:genotype"},
        "~ genotype * time + age",
        ["genotypeWT.timelate", "genotypeWT.timemid"],
    ),
    ({"formula": "~ genotype * time", "test": "genotype"}, "~ genotype * time", ["genotypeWT"]),
    (
        {"formula": "~ genotype * C(time, ref='mid')", "test": "genotype", "reference": "wt"},
        "~ 0 + genotype:time",
        ["genotypeKO.timemid - genotypeWT.timemid"],
    ),
    (
        {"formula": "genotype * time", "test": "genotype:time", "contrast": ["mid", "late"]},
        "~ genotype * time",
        ["genotypeWT.timemid - genotypeWT.timelate"],
    ),
    ({"formula": "~ genotype * age", "test": "genotype:age"}, "~ genotype * age", ["genotypeWT.age"]),
    (
        {"formula": "~ genotype/age", "test": "genotype:age"},
        "~ genotype/age",
        ["genotypeKO.age", "genotypeWT.age"],
    ),
    (
        {"formula": "~ 0 + time + poly(age, 2)", "test": "time", "contrast": [("late", "mid"), "mid,early"]},
        "~ 0 + time + poly(age, 2)",
        ["timelate - timemid"],
    ),
    (
        {"formula": "~ log2(`dose (mg/kg)` + 1) + bs(age, df=5)", "test": "dose (mg/kg)"},
        "~ log2(dose + 1) + bs(age, df = 5)",
        ["log2.dose...1."],
    ),
    (
        {"formula": "~ scale(age) + I(age^2 / 10) + ns('dose (mg/kg)', 3)", "test": "scale(age)"},
        "~ scale(age) + I(age^2) + ns(dose, 3)",
        ["scale.age."],
    ),
]


def test_interactions_and_contrasts_equal_limmas(study, tmp_path, run_r):
    study[0].to_csv(tmp_path / "y.csv")
    study[1].rename(columns={"dose (mg/kg)": "dose"}).to_csv(tmp_path / "s.csv")
    lines = [
        "library(splines)",
        "y <- as.matrix(read.csv('y.csv', row.names = 1)); s <- read.csv('s.csv')",
    ]
    for number, (_, formula, contrasts) in enumerate(IN_LIMMA):
        lines += [
            f"d <- model.matrix({formula}, s); colnames(d) <- make.names(colnames(d))",
            f"k <- makeContrasts(contrasts = c({str(contrasts)[1:-1]}), levels = d)",
            "f <- eBayes(contrasts.fit(lmFit(y, d), k))",
            f"write.csv(cbind(f$F, f$coefficients), '{number}.csv', row.names = FALSE)",
        ]
    (tmp_path / "run.R").write_text("\n".join(lines))
    run_r("limma", "source('run.R')")
    for number, (design, _, contrasts) in enumerate(IN_LIMMA):
        ours, theirs = uncorrected(study, **design), pd.read_csv(tmp_path / f"{number}.csv").to_numpy()
        f = ours.statistic**2 if len(contrasts) == 1 else ours.statistic
        np.testing.assert_allclose(np.column_stack([f, ours.effect]), theirs, rtol=1e-6, err_msg=str(design))


@pytest.mark.parametrize("method", ["none", "sva", "logo", "logo-auto"])
def test_contrasts_add_up(study, method):
    pairs = [("mid", "early"), ("late", "mid"), ("late", "early")]
    fits = fit(prepare(*study, test="time", adjust="age", contrast=pairs).study, method, 2).contrasts
    assert list(fits) == ["mid-early", "late-mid", "late-early"]
    total = fits["mid-early"].effect + fits["late-mid"].effect
    np.testing.assert_allclose(total, fits["late-early"].effect, atol=1e-9)


def test_a_contrast_does_not_need_the_other_levels_to_be_estimable(study, least_squares):
    matrix, sheet = study
    sheet["lab"] = np.where(sheet["time"] == "late", "b", "a")
    found = fit(prepare(*study, test="time", adjust="lab", contrast=("mid", "early")).study, "none")
    expected = least_squares(matrix.iloc[0].to_numpy(), sheet["time"] == "mid", sheet["lab"] == "b")
    np.testing.assert_allclose([found.effect[0], found.se[0], found.p[0]], np.hstack(expected))


@pytest.mark.parametrize(
    ("formula", "test", "words"),
    [
        ("genotype * time", "genotype", "the effect where time is early, not an average over time"),
        ("age + I(age^2)", "age", "only what age adds to I(age^2)"),
        ("genotype * age", "genotype", "the effect where age is 0"),
        ("genotype * age", "genotype:age", "change with genotype from KO to WT differs with age per unit"),
        ("genotype + genotype:time", "genotype:time", "lacks time, so this is more than an interaction"),
        ("genotype * time", "time + genotype:time", "F test of 4 effects: late, mid, WT:late, WT:mid"),
    ],
)
def test_the_summary_says_what_an_effect_means(study, formula, test, words):
    assert words in " ".join(prepare(*study, formula=formula, test=test).describe())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("age + open('made', 'w')", "unknown transform 'open'"),
        ("age + I(__import__('pathlib').Path('made').touch())", "cannot be read"),
        ("age + {open('made', 'w')}", "cannot hold {"),
        ("age + np.save('made', age)", "unknown transform 'save'"),
        ("age + I(age.__class__)", "unknown column"),
        ("age + log(age, 2)", "cannot be computed"),
        ("age + I(age * 9^9^9^9)", "infinite or undefined"),
        ("age + log(age - 30)", "infinite or undefined for sample"),
        ("age + log(time)", "holds labels"),
        ("age + poly(age, 1000000)", "from 1 to 20"),
        ("age + age^2", r"I\(age\^2\)"),
        ("(age + time)^99", "takes 2 or 3"),
        ("age + (1 | genotype)", "--subject"),
        ("y ~ age", "starts with ~"),
        ("age + dose (mg/kg)", "quotes"),
        ("C(age) + age:time", "with and without C"),
        ("age + poly(I(age * 0), 2)", "more distinct values"),
        ("age time", "cannot be read"),
        ("age + (time", "cannot be read"),
        ("time", "unknown term of the formula 'age'"),
        ("", "unknown term|cannot be read"),
    ],
)
def test_a_formula_runs_no_code_and_its_faults_are_named(study, formula, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        prepare(*study, formula=formula, test="age")
    assert list(tmp_path.iterdir()) == []


def test_names_and_levels_that_look_like_code_stay_text(study):
    matrix, sheet = study
    odd = sheet.rename(columns={"genotype": "v0:exit()"}).replace({"WT": "a]:v1[T.0", "late": "x`y"})
    found = uncorrected((matrix, odd), formula="'v0:exit()' * time", test="'v0:exit()':time")
    expected = uncorrected(study, formula="genotype * time", test="genotype:time")
    np.testing.assert_allclose(found.p, expected.p)


def test_an_empty_group_is_named(study):
    matrix, sheet = study
    sheet.loc[sheet["time"] == "late", "genotype"] = "KO"
    with pytest.raises(InputError, match="no sample has WT:late"):
        prepare(matrix, sheet, formula="genotype * time", test="genotype:time")
