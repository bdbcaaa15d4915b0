import sys

import numpy as np
import pytest
from methods.studies import confounded_study

from ccbench.errors import FitError, InputError
from ccbench.methods.call import Call
from ccbench.methods.fitting import fit
from ccbench.methods.plugins.loading import load
from ccbench.methods.plugins.reference import installed, located
from ccbench.methods.registry import lookup
from ccbench.scoring.runner import run

HEAD = "import numpy as np\nfrom ccbench.study import Factors, Fit\n"
PCA = f"""{HEAD}
def fit(study, k):
    return Factors(np.linalg.svd(study.centred(), full_matrices=False)[0][:, :k])
"""


@pytest.mark.parametrize("settings", [{}, {"leading": 1}, {"options": {"moderated": "true"}}])
def test_factors_are_tested_as_a_built_ins_are(write, study, settings):
    mine = fit(study, write("My Methods/Mine.py", PCA) + ":fit", 3, **settings)
    np.testing.assert_allclose(mine.p, fit(study, "pca", 3, **settings).p, rtol=1e-6)


def test_a_test_of_its_own_is_kept_and_gains_a_statistic(write, study):
    plain = fit(study, "none")
    code = f"def fit(study): return dict(p={plain.p.tolist()}, effect={plain.effect.tolist()})"
    mine = fit(study, name := write("mine.py", code))
    assert np.array_equal(mine.p, plain.p)
    assert np.array_equal(np.argsort(mine.statistic), np.argsort(plain.statistic))
    assert np.median(fit(study, name, options={"genomic_control": True}).p) == pytest.approx(0.5, abs=0.01)
    with pytest.raises(InputError, match="its own test"):
        fit(study, name, options={"moderated": True})


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return 1 / 0", r"mine.py:fit failed: ZeroDivisionError: division by zero \(mine.py, line 4\)"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("import not_installed", "No module named 'not_installed'"),
        ("return (", "SyntaxError"),
        ("study.expression[0] = 0", "read-only"),
        ("pass", "returned NoneType"),
        ("return Factors(np.ones((60, k)))", r"shape \(60, 2\), not a row for each of 20 samples"),
        ("return Factors(np.full((20, k), np.nan))", "40 missing values"),
        ("return Factors(np.ones((20, k)) * 1j)", "not an array of real numbers"),
        ("return Factors(study.tested)", "determine the tested variable"),
        ("return Fit(None, None, None, np.ones(59))", r"`p` of shape \(59,\)"),
        ("return Fit(None, None, None, np.full(60, 1.5))", "60 impossible values, such as 1.5"),
        ("return Fit(np.ones(20), None, None, np.ones(60))", "`effect` of shape"),
        ("return Fit(np.ones(60), -np.ones(60), None, np.ones(60))", "`se` with 60 impossible"),
        ("return {'pvalue': np.ones(60)}", "the parts"),
    ],
)
def test_a_fault_is_a_failed_fit_with_the_reason(write, study, body, reason):
    name = write("mine.py", f"{HEAD}def fit(study, k):\n    {body}")
    with pytest.raises(FitError, match=reason):
        fit(study, name, 2)
    assert run(study, Call(name, 2), 0).error


def test_options_arrive_with_their_types(write, study):
    code = "def fit(study, n, a: int = 1, *, b=True, c='', **rest): raise ValueError(n, a, b, c, rest)"
    options = {"a": "2", "b": "no", "c": "5", "d": "0.5", "e": [1, 2], "f": "text"}
    error = run(study, Call(write("mine.py", code), 3, options), 0).error
    assert "(3, 2, False, '5', {'d': 0.5, 'e': [1, 2], 'f': 'text'})" in error
    with pytest.raises(InputError, match="Did you mean 'scale'"):
        fit(study, write("other.py", "def fit(study, k, scale=1): pass"), options={"scal": 2})


@pytest.mark.parametrize("generator", ["rng", "np.random"])
def test_random_draws_follow_the_seed(write, generator):
    name = write("mine.py", f"{HEAD}def fit(study, k, rng): return Factors({generator}.normal(size=(20, k)))")
    first, again, other = (fit(confounded_study(20, 60), name, 2, seed).p for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_each_plug_in_has_its_own_helpers_and_an_edit_takes_effect(write, tmp_path):
    code = "import helper\ndef value():\n    from lib import late\n    return helper.VALUE + late.VALUE"
    for folder, value in {"a": 1, "b": 2}.items():
        write(f"{folder}/helper.py", f"VALUE = {value}")
        write(f"{folder}/lib/late.py", f"VALUE = {10 * value}")
    names, path = [write(f"{folder}/mine.py", code) + ":value" for folder in "ab"], list(sys.path)
    assert [load(name)() for name in names * 2] == [11, 22, 11, 22]
    write("a/lib/late.py", "VALUE = 500")
    assert [load(name)() for name in names] == [501, 22]
    assert (sys.path, {"helper", "lib", "mine"} & sys.modules.keys()) == (path, set())
    assert not list(tmp_path.rglob("__pycache__"))


def test_imports_may_start_from_the_working_directory(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("own_code/mine.py", "from own_code.helper import VALUE\ndef fit(): return VALUE")
    for value in (1, 22):
        write("own_code/helper.py", f"VALUE = {value}")
        assert load("own_code/mine.py")() == value


def test_looking_up_runs_nothing_and_the_look_is_the_same_anywhere(write, tmp_path):
    here, there, other = (lookup(write(name, "raise SystemExit")) for name in ("m.py", "a/m.py", "n.py"))
    assert (here.label, here.colour) == ("m.py", there.colour)
    assert here.colour != other.colour
    assert located("m.py:go", tmp_path) == f"{tmp_path}/m.py:go"
    assert located("pca", tmp_path) == "pca"
    with pytest.raises(InputError, match="does not exist"):
        lookup("absent.py:fit")
    with pytest.raises(InputError, match="defines no function go"):
        load(write("empty.py", "") + ":go")


def test_an_entry_point_is_a_method(write, study, tmp_path, monkeypatch, request):
    write("their_package/__init__.py", PCA)
    write("theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 1")
    write("theirs-1.dist-info/entry_points.txt", "[ccbench.methods]\nTheirs = their_package:fit")
    monkeypatch.syspath_prepend(tmp_path)
    installed.cache_clear()
    request.addfinalizer(installed.cache_clear)
    for name in ("theirs", "their_package:fit"):
        np.testing.assert_allclose(fit(study, name, 2).p, fit(study, "pca", 2).p, rtol=1e-6)
    with pytest.raises(InputError, match="Did you mean 'theirs'"):
        lookup("their")
