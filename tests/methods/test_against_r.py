"""Fresh data against R's sva, limma and qvalue, where those are installed."""

import shutil
import subprocess

import numpy as np
import pytest
from methods.studies import confounded_study, designs, log_gap

from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.choose_k import choose_k
from ccbench.methods.fitting import fit
from ccbench.stats.qvalue import qvalues
from ccbench.study import Factors

# samples, genes, seed, tested columns, covariates
CASES = [(24, 1500, 1, 1, 0), (90, 2500, 2, 1, 2), (45, 1200, 3, 2, 1)]
MISSING = 77
PROGRAM = f"""
if (!all(sapply(c("sva", "limma", "qvalue"), requireNamespace, quietly = TRUE))) quit(status = {MISSING})
set.seed(1)
for (case in list.dirs(recursive = FALSE)) {{
  get <- function(name) unname(as.matrix(read.table(file.path(case, name))))
  put <- function(value, name) write.table(value, file.path(case, name), row.names = FALSE, col.names = FALSE)
  y <- get("y"); full <- get("full"); null <- get("null")
  put(sva::sva(y, full, null, n.sv = 3)$sv, "sva")
  put(sva::sva(y, full, null, n.sv = 3, method = "two-step")$sv, "sva-two-step")
  put(sva::num.sv(y, full), "k")
  moderated <- limma::eBayes(limma::lmFit(y, full))[, (ncol(null) + 1):ncol(full)]
  p <- limma::topTable(moderated, number = Inf, sort.by = "none")$P.Value
  put(p, "limma")
  put(qvalue::qvalue(p)$qvalues, "q")
}}
"""


@pytest.fixture(scope="module")
def r_folder(tmp_path_factory):
    if shutil.which("Rscript") is None:
        pytest.skip("needs R")
    folder = tmp_path_factory.mktemp("r")
    for index, case in enumerate(CASES):
        study = confounded_study(*case)
        (folder / str(index)).mkdir()
        for name, values in zip(("y", "null", "full"), (study.expression.T, *designs(study)), strict=True):
            np.savetxt(folder / str(index) / name, values)
    (folder / "run.R").write_text(PROGRAM)
    done = subprocess.run(["Rscript", "run.R"], cwd=folder, capture_output=True, text=True)
    if done.returncode == MISSING:
        pytest.skip("needs R's sva, limma and qvalue")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("index", range(len(CASES)))
def test_agrees_with_r(r_folder, index):
    study = confounded_study(*CASES[index])
    from_r = {path.name: np.loadtxt(path) for path in (r_folder / str(index)).iterdir()}
    for name, tolerance in [("sva", 0.01), ("sva-two-step", 1e-6)]:
        assert log_gap(fit(study, name, 3).p, adjusted_test(study, Factors(from_r[name])).p) < tolerance
    assert choose_k(study, "permutation") == from_r["k"]
    assert log_gap(fit(study, "none", options={"moderated": True}).p, from_r["limma"]) < 1e-6
    np.testing.assert_allclose(qvalues(from_r["limma"]), from_r["q"], atol=1e-6)
