from pathlib import Path

import numpy as np
import pytest
from methods.studies import confounded_study, log_gap

from ccbench.errors import FitError, InputError
from ccbench.methods.call import Call
from ccbench.methods.fitting import fit
from ccbench.methods.registry import lookup
from ccbench.scoring.runner import run

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT = """
rm(list = ls())
source("helper.R")
fit <- function(Y, x, covariates, k, code = "least_squares(Y, x, covariates)", ...) {
  cat("noise on standard output\\n")
  closeAllConnections()
  eval(parse(text = code))
}
"""
HELPER = """
least_squares <- function(Y, x, covariates) {
  table <- sapply(summary(lm(Y ~ 0 + cbind(x, 1, covariates))), function(gene) coef(gene)[1, ])
  list(p = table[4, ], effect = table[1, ], extra = lm)
}
"""


@pytest.fixture
def script(write):
    write("it's -e here/helper.R", HELPER)
    return write("it's -e here/Mine.R", SCRIPT)


def test_data_options_and_time_pass_between_python_and_r(script, study):
    def in_r(code, seed=0, **options):
        return run(study, Call(script, 2, {"code": code, **options}), seed)

    for data in (study, confounded_study(20, 60)):
        mine, plain = fit(data, script), fit(data, "none")
        np.testing.assert_allclose([mine.p, mine.effect], [plain.p, plain.effect], rtol=1e-8)
    assert np.array_equal(in_r("list(factors = Y[, 1:k])").fit.factors, study.expression[:, :2])
    assert in_r("list(factors = NULL)").fit.k_used == 0

    text = 'é"); quit() \\ \n'
    error = in_r(
        "with(list(...), stop(toString(c(utf8ToInt(a), b * 2, !d))))", a=text, b=[1, 0.25], d="true"
    ).error
    assert error.endswith(", ".join([*(str(ord(letter)) for letter in text), "2, 0.5, 0"]))

    first, again, other = (in_r("stop(runif(1))", seed).error for seed in (1, 1, 2))
    assert first == again != other

    busy = "start <- proc.time(); while (sum((proc.time() - start)[1:2]) < 0.1) 0; list(factors = NULL)"
    assert in_r(busy).seconds >= 0.1


def test_a_fault_fails_one_fit_and_only_a_crash_restarts_r(script, study):
    def error(code):
        return run(study, Call(script, 2, {"code": code}), 0).error

    process = error("stop(Sys.getpid())")
    for code, reason in {
        "stop('no luck')": "Mine.R:fit failed: no luck",
        "Y": "it returned matrix",
        "list(sv = Y)": "it returned list(sv)",
        "list(factors = t(Y))": "shape (60, 20)",
        "list(p = rep(NA, 60))": "60 missing values",
        "list(p = rep('a', 60))": "not an array of real numbers",
        "list(p = rep(-1, 60))": "impossible values",
    }.items():
        assert reason in error(code)
    assert error("stop(Sys.getpid())") == process
    assert "killed by signal 9" in error("tools::pskill(Sys.getpid(), 9)")
    assert error("list(factors = NULL)") == ""
    assert "quit with status 0" in error("quit('no')")


@pytest.mark.parametrize(
    ("code", "reason"), [("library(absent)", "no package called"), ("go <- 1", "defines no function fit")]
)
def test_a_script_that_does_not_load_says_why(write, study, code, reason):
    with pytest.raises(FitError, match=reason):
        fit(study, write("mine.R", code), 2)


def test_without_r_the_message_says_so(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="Rscript is not on the PATH"):
        lookup(str(EXAMPLES / "sva.R"))


@pytest.mark.slow
def test_our_sva_agrees_with_rs_own(run_r):
    run_r("base", "if (system.file(package = 'sva') == '') quit(status = 77)")
    for study in (confounded_study(), confounded_study(seed=1, n_covariates=0, n_tested=2)):
        assert log_gap(fit(study, str(EXAMPLES / "sva.R"), 3).p, fit(study, "sva", 3).p) < 1e-3
