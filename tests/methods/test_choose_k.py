import numpy as np
import pytest
from methods.studies import confounded_study, ingredients

from ccbench.errors import FitError
from ccbench.methods.choose_k import RULES, choose_k
from ccbench.study import Study


@pytest.mark.parametrize("shape", [(20, 20_000), (50, 2000), (6, 500), (200, 100)])
@pytest.mark.parametrize("gene_spread", [0, 1])
def test_auto_finds_nothing_in_noise(shape, gene_spread):
    rng = np.random.default_rng(0)
    for _ in range(10):
        noise = rng.standard_normal(shape) * rng.lognormal(0, gene_spread, shape[1])
        assert choose_k(Study(noise, rng.standard_normal(shape[0])), "auto") == 0


def test_the_published_bound_finds_factors_in_wide_noise():
    rng = np.random.default_rng(0)
    assert choose_k(Study(rng.standard_normal((20, 20_000)), np.arange(20) % 2), "rmt-published") > 10


def test_auto_ignores_scale_and_order():
    given, rng = ingredients(), np.random.default_rng(0)
    samples, genes = rng.permutation(40), rng.permutation(700)
    changed = given["expression"][samples][:, genes] * rng.lognormal(10, 5, 700)
    study = Study(changed, given["tested"][samples], given["covariates"][samples])
    assert choose_k(study, "auto") == choose_k(Study(**given), "auto") == 3


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "leek"])
def test_rule_needs_no_tested_variable(rule):
    rng = np.random.default_rng(0)
    expression = rng.standard_normal((50, 2)) @ rng.standard_normal((2, 1000)) + rng.standard_normal(
        (50, 1000)
    )
    assert choose_k(Study(expression), rule) == 2


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("shape", [(3, 50), (5, 50), (30, 1), (30, 4)])
def test_rule_on_a_tiny_study_stays_in_range_or_explains(rule, shape):
    study = confounded_study(*shape, n_covariates=0)
    if rule == "eigenvalue-difference" or (rule == "leek" and shape[1] < 10):
        with pytest.raises(FitError, match="needs"):
            choose_k(study, rule)
    else:
        assert 0 <= choose_k(study, rule) < min(shape[0] - 2, shape[1])
