import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from ccbench.cli import main
from ccbench.methods.registry import METHODS


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def test_factors_load_into_limma(files, tmp_path, run_r):
    assert (
        main(["associate", *files, "--test", "group", "--method", "sva", "--k", "2", "--out", str(tmp_path)])
        == 0
    )
    p = run_r(
        "limma",
        "load <- function(name) read.delim(name, row.names = 1); "
        "design <- cbind(model.matrix(~group, load('samples.tsv')), as.matrix(load('factors.tsv'))); "
        "fit <- lmFit(load('expression.tsv'), design); "
        "cat(2 * pt(-abs(fit$coefficients[, 2] / fit$stdev.unscaled[, 2] / fit$sigma), fit$df.residual))",
    )
    np.testing.assert_allclose(read(tmp_path / "results.tsv")["p"], p, rtol=1e-8)


def test_user_text_stays_text_in_the_report(data, tmp_path):
    matrix, sheet = data
    matrix.rename(lambda gene: f"=<i>$\\{gene}^$").to_csv(tmp_path / "m.csv")
    sheet.rename(columns={"stage": "<i>$\\x$"}).replace("II", "<i>期").to_csv(tmp_path / "s.csv")
    inputs = [str(tmp_path / name) for name in ("m.csv", "s.csv")]
    assert main(["associate", *inputs, "--test", "<i>$\\x$", "--out", str(tmp_path)]) == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<i>" not in report and "&lt;i&gt;期" in report and report.count("data:image/png") == 5
    assert read(tmp_path / "results.tsv").index.str.startswith("'=").all()


@pytest.mark.parametrize("command", ["associate", "audit"])
def test_an_error_is_one_line_and_writes_nothing(files, tmp_path, capsys, command):
    assert main([command, *files, "--test", "group", "--k", "99", "--out", str(tmp_path / "out")]) == 2
    assert capsys.readouterr().err.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_qtl_covariates(data, files, tmp_path):
    matrix, sheet = data
    sheet.assign(twice=2 * sheet["age"]).iloc[::-1].T.to_csv(tmp_path / "known.txt", sep="\t")
    arguments = ["factors", files[0], "--k", "2", "--out", str(tmp_path / "out")]
    assert main([*arguments, "--covariates", str(tmp_path / "known.txt"), "--numeric", "batch"]) == 0
    covariates = read(tmp_path / "out/covariates.tsv").T  # as tensorQTL reads it
    assert list(covariates.index) == list(matrix.columns)
    assert list(covariates) == [
        "group_control",
        "stage_II",
        "stage_III",
        "age",
        "batch",
        "factor1",
        "factor2",
    ]
    np.testing.assert_allclose(covariates["age"], sheet["age"])

    assert main(arguments) == 0
    components = np.linalg.svd(matrix.T - matrix.mean(axis=1))[0][:, :2]
    np.testing.assert_allclose(abs(read(tmp_path / "out/covariates.tsv").T), abs(components) * np.sqrt(35))
    assert main([*arguments, "--method", "sva"]) == 2
    matrix.assign(exons=np.arange(300)).to_csv(files[0], sep="\t")
    assert main(arguments) == 2


def test_methods_lists_the_registry(capsys):
    assert main(["methods"]) == 0
    assert set(METHODS) <= {line.partition(" ")[0] for line in capsys.readouterr().out.splitlines()}
    assert main(["methods", "pca"]) == 0
    assert "moderated=False" in capsys.readouterr().out


def test_help_loads_no_numerical_library():
    code = "import sys; from ccbench.cli import main; main(['methods']); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(("command", "file"), [("associate", "results.tsv"), ("audit", "verdicts.tsv")])
def test_a_users_file_in_the_way_is_noticed_before_any_input_is_read(tmp_path, capsys, command, file):
    (tmp_path / file).write_text("mine")
    assert main([command, "absent.tsv", "absent.csv", "--test", "group", "--out", str(tmp_path)]) == 2
    assert f"{file} was not written by" in capsys.readouterr().err
