"""What the stored outputs of the later rivals do not cover."""

import numpy as np
import pytest
from methods.studies import ingredients, log_gap

from ccbench.errors import FitError
from ccbench.methods.call import Call
from ccbench.methods.fitting import fit
from ccbench.methods.registry import METHODS
from ccbench.scoring.trial import Trial
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
from ccbench.study import Design, Matrix, Study


def thinned(samples, seed=0):
    return simulate(Scenario(samples, 600, "counts", "groups"), "synthetic", np.random.default_rng(seed))


def test_vooms_contrasts_match_limma(run_r, tmp_path):
    data, levels = thinned(12), np.eye(3)[np.arange(12) % 3, 1:]
    np.savetxt(tmp_path / "counts", data.counts.T)
    expected = run_r(
        "edgeR",
        "y <- as.matrix(read.table('counts')); g <- relevel(factor(0:11 %% 3), '2'); X <- model.matrix(~g);"
        "f <- eBayes(lmFit(voom(calcNormFactors(DGEList(y)), X), X)); cat(f$p.value[, 2:3])",
    )
    design = Design(12, levels, contrasts={"0 v 2": [0, -1], "1 v 2": [1, -1]})
    result = fit(Study(Matrix(data.expression, counts=data.counts), design), "voom")
    assert log_gap(np.concatenate([each.p for each in result.contrasts.values()]), expected) < 1e-6


@pytest.mark.parametrize("name", ["voom", "voom-svaseq"])
def test_voom_refuses_what_it_cannot_weight(name):
    data = thinned(8)
    for extra, message in [
        ({"whitening": np.eye(8)}, "independent"),
        ({"missing": np.eye(8, 600) > 0}, "missing"),
    ]:
        with pytest.raises(FitError, match=message):
            fit(Study(Matrix(data.expression, counts=data.counts, **extra), data.x), name, 1)


@pytest.mark.parametrize(("name", "controls"), [("ruvinv", 350), ("ruvrinv", 350), ("ruvrinv", 20)])
def test_ruv_inverse_leaves_out_a_copied_sample(name, controls):
    given = ingredients() | {"controls": np.arange(700) >= 700 - controls}
    for key in ("expression", "tested", "covariates"):
        given[key][1] = given[key][0]
    result = fit(Study(**given), name, 3)
    assert result.progress.notes[0].startswith("1 of")
    assert np.mean(result.p[70:350] < 0.05) < 0.1


def test_ruvinv_needs_more_controls_than_samples():
    with pytest.raises(FitError, match="over 37 control genes"):
        fit(Study(**ingredients() | {"controls": np.arange(700) >= 670}), "ruvinv")


def test_a_fit_cut_short_says_so():
    study = Study(**ingredients())
    for name in ("smartsva", "peer", "leapp", "isva", "cate", "mouthwash"):
        assert fit(study, name, 3).progress.converged is True, name
        assert fit(study, name, 3, options={"iterations": 1}).progress.converged is False, name


def test_every_peer_factor_collapses_on_small_values():
    given = ingredients()
    assert fit(Study(given["expression"] / 100, given["tested"]), "peer", 3).progress.collapsed == 3


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.least_samples])
def test_a_least_sample_size_has_its_reason(name):
    trials = [Trial(thinned(6, seed), 0, thresholds=["q=0.05"]) for seed in range(6)]
    assert np.mean([trial.score(Call(name))[0]["fdp"] for trial in trials]) > 0.15


def test_ice_by_maximum_likelihood_warns_of_a_crowded_design():
    assert not fit(Study(**ingredients()), "ice").progress.notes
    assert "ice-reml" in fit(Study(**ingredients(n_covariates=12)), "ice").progress.notes[0]
