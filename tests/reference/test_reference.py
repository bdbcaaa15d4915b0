"""Each method against the stored output of its original."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import subspace_angles

from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.choose_k import choose_k
from ccbench.methods.fitting import fit
from ccbench.methods.selection import select
from ccbench.methods.sva import null_chances
from ccbench.methods.voom import weighted_test
from ccbench.stats.lfdr import local_fdr
from ccbench.stats.linalg import residualise
from ccbench.stats.qvalue import null_proportion, qvalues
from ccbench.stats.tmm import tmm_factors
from ccbench.study import Factors, Matrix, Study

EXACT = 1e-6
# The largest difference allowed in log10 p
TOLERANCES = {
    "none": EXACT, "pca": EXACT, "pca-supervised": EXACT, "sva": 0.01, "sva-two-step": EXACT,
    "sva-unsupervised": EXACT, "smartsva": 0.01, "peer": 0.02, "peer-supervised": 0.02, "leapp": EXACT,
    "ice": 1e-3, "ice-reml": 1e-3, "cate": EXACT, "bcconf": EXACT, "ruv2": EXACT, "ruv4": EXACT,
    "cate-uncalibrated": EXACT, "leapp-ridge": EXACT, "limma": EXACT, "limma-sva": 0.01,
}  # fmt: skip
VARIANTS = {
    "cate-uncalibrated": ("cate", {"calibrate": False}),
    "leapp-ridge": ("leapp", {"sparse": False}),
    "limma": ("none", {"moderated": True}),
    "limma-sva": ("sva", {"moderated": True}),
}
SIMULATED = ["binary", "covariates"]


@cache
def load(folder):
    tables = {
        path.name.split(".")[0]: pd.read_csv(path, sep="\t", index_col=0) for path in folder.glob("*.tsv*")
    }
    case = SimpleNamespace(**tables)
    if folder.name == "counts":
        counts = case.expression[case.genes["kept"] == 1].to_numpy().T
        case.study = Study(Matrix(np.log1p(counts), counts=counts), case.samples["x"], case.samples["batch"])
        return case
    case.summary = case.summary["value"]
    case.pvalues = case.pvalues.join(case.pvalues_extra)
    covariates = case.samples.filter(["age", "sex"])
    case.study = Study(case.expression.T, case.samples["x"], covariates, controls=case.genes["control"] == 1)
    return case


@pytest.fixture(params=[*SIMULATED, "bladder"])
def case(request):
    if request.param in SIMULATED:
        return load(Path(__file__).parent / request.param)
    return load(request.getfixturevalue("shared_dir") / "reference" / request.param)


def stored_factors(case, name):
    return case.factors[[f"{name}.{number}" for number in (1, 2, 3)]].to_numpy()


def degrees_apart(case, factors, name):
    pair = (residualise(each, case.study.null_basis) for each in (factors, stored_factors(case, name)))
    return np.degrees(subspace_angles(*pair).max())


def log_gap(p, expected):
    return np.abs(np.log10(p / expected.to_numpy())).max()


@pytest.mark.parametrize("name", TOLERANCES)
def test_method_matches_its_original(case, name):
    method, options = VARIANTS.get(name, (name, {}))
    result = fit(case.study, method, 3, options=options)

    assert log_gap(result.p, case.pvalues[name]) < TOLERANCES[name]
    if name in case.coefficients:
        np.testing.assert_allclose(result.effect, case.coefficients[name], atol=TOLERANCES[name] / 4)
    if f"{name}.1" in case.factors:
        assert degrees_apart(case, result.factors, name) < (1e-4 if TOLERANCES[name] == EXACT else 0.1)
    if name in ("smartsva", "cate"):
        assert result.progress.iterations == int(case.summary[f"{name}.iterations"])
    if name in ("cate", "bcconf"):
        expected = float(case.summary[f"{name}.confounding_p"])
        assert result.diagnostics["confounding_p"] == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("case", SIMULATED, indirect=True)
def test_isva_is_within_the_originals_own_spread(case):
    result = fit(case.study, "isva", 3)
    assert degrees_apart(case, result.factors, "isva") < 5
    assert np.corrcoef(np.log(result.p), np.log(case.pvalues["isva"]))[0, 1] > 0.995


@pytest.mark.parametrize("case", ["binary", "bladder"], indirect=True)
def test_selection_keeps_the_same_factors(case):
    if "batch" in case.samples:
        confounders = [pd.get_dummies(case.samples["batch"])]
    else:
        confounders = [case.factors["truth.1"], pd.get_dummies(case.factors["truth.2"])]
    study = Study(case.expression.T, case.samples["x"], confounders=confounders)
    selected = select(study, Factors(stored_factors(case, "isva")), 0.01)
    assert selected.progress.dropped == 1
    assert log_gap(adjusted_test(study, selected).p, case.pvalues["isva-selected"]) < EXACT


def test_limma_prior(case):
    prior = fit(case.study, "none", options={"moderated": True}).diagnostics
    assert prior["prior_df"] == pytest.approx(float(case.summary["limma.df_prior"]))
    assert prior["prior_variance"] == pytest.approx(float(case.summary["limma.s2_prior"]))


def test_qvalues_and_pi0(case):
    for name in case.qvalues:
        p = case.pvalues[name].to_numpy()
        np.testing.assert_allclose(qvalues(p), case.qvalues[name], atol=1e-6)
        assert null_proportion(p) == pytest.approx(float(case.summary[f"{name}.pi0"]), abs=1e-6)


def test_local_fdr_and_svas_last_weights(case):
    lfdr = local_fdr(fit(case.study, "none").statistic ** 2, 1, case.study.residual_df)
    np.testing.assert_allclose(lfdr, case.internals["none.lfdr"], atol=2e-3)
    chances = null_chances(case.study, fit(case.study, "sva", 3, options={"iterations": 4}).factors)
    np.testing.assert_allclose(1 - np.transpose(chances), case.internals.filter(regex="^sva"), atol=2e-3)


def test_rules_choose_the_same_k(case):
    assert choose_k(case.study, "rmt-published") == int(case.summary["k.rmt"])
    assert choose_k(case.study, "eigenvalue-difference") == int(case.summary["k.ed"])
    slack = 1 if "batch" in case.samples else 0
    for seed in range(3):
        assert abs(choose_k(case.study, "permutation", seed) - int(case.summary["k.be"][0])) <= slack


@pytest.mark.parametrize("case", SIMULATED, indirect=True)
@pytest.mark.parametrize("rule", ["auto", "rmt", "leek"])
def test_rule_finds_the_three_planted_factors(case, rule):
    assert choose_k(case.study, rule) == 3


@pytest.mark.parametrize(
    ("column", "name", "options", "tolerance"),
    [
        ("lfmm", "lfmm", {}, 1e-4),
        ("lfmm-uncalibrated", "lfmm", {"calibrate": False}, EXACT),
        ("dsva", "dsva", {}, EXACT),
        ("ruvinv", "ruvinv", {}, 1e-5),
        ("ruvrinv", "ruvrinv", {}, 1e-5),
        ("ruvrinv-all", "ruvrinv", {}, 1e-5),
    ],
)
def test_later_method_matches_its_original(case, column, name, options, tolerance):
    study = case.study
    if column.endswith("all"):
        study = Study(study.matrix, study.design, controls=np.ones(study.n_genes, bool))
    result = fit(study, name, 3, options=options)
    assert log_gap(result.p, case.more[column]) < tolerance
    if f"{column}.effect" in case.more:
        np.testing.assert_allclose(result.effect, case.more[f"{column}.effect"], atol=tolerance)


def test_mouthwash_reaches_the_originals_maximum(case):
    result = fit(case.study, "mouthwash", 3)
    stored = {
        key.partition(".")[2]: values
        for key, values in [*case.more.items(), *case.more_summary["value"].items()]
        if key.startswith("mouthwash-ashgrid")
    }
    assert result.progress.converged
    assert result.diagnostics["components"] == stored["components"]
    assert -0.01 < result.diagnostics["objective"] - stored["objective"] < 0.2
    assert result.diagnostics["null_share"] == pytest.approx(stored["pi0"], abs=0.02)
    assert result.diagnostics["variance_inflation"] == pytest.approx(stored["xi"], abs=0.02)
    np.testing.assert_allclose(result.effect, stored["effect"], atol=0.05)
    np.testing.assert_allclose(result.statistic * stored["se"], stored["adjusted"], atol=0.002, rtol=0.005)
    lfdr = stored["lfdr"].to_numpy()
    np.testing.assert_allclose(result.q, [lfdr[lfdr <= each].mean() for each in lfdr], atol=0.03)
    np.testing.assert_allclose(result.q, case.more["mouthwash.q"], atol=0.03)

    rescaled = Study(100 * case.study.expression, case.study.design)
    np.testing.assert_allclose(fit(rescaled, "mouthwash", 3).q, result.q, atol=1e-4)


@pytest.fixture(scope="module")
def counts():
    return load(Path(__file__).parent / "counts")


def test_tmm_and_voom(counts):
    np.testing.assert_allclose(tmm_factors(counts.study.matrix.counts), counts.factors["tmm"], atol=EXACT)
    result = fit(counts.study, "voom")
    assert log_gap(result.p, counts.more["voom"]) < EXACT
    np.testing.assert_allclose(result.effect, counts.more["voom.effect"], atol=EXACT)
    assert result.diagnostics["prior_df"] == pytest.approx(counts.more_summary["value"]["voom.d0"])


def test_voom_svaseq(counts):
    result, stored = fit(counts.study, "voom-svaseq", 2), counts.factors[["svaseq.1", "svaseq.2"]].to_numpy()
    assert np.degrees(subspace_angles(result.factors, stored).max()) < 0.1
    assert log_gap(result.p, counts.more["voom-svaseq"]) < 0.01
    assert log_gap(weighted_test(counts.study, Factors(stored)).p, counts.more["voom-svaseq"]) < EXACT
