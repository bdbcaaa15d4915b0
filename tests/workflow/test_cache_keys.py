"""Which fits an edit to ccbench's own code discards."""

import ast
import sys
from pathlib import Path

import pytest
from workflow_runs import TINY, plan

from ccbench.benchmark.jobs.fit import scoring_code
from ccbench.benchmark.jobs.trials import score_fits
from ccbench.benchmark.store import fingerprint, reachable
from ccbench.methods.registry import METHODS

pytestmark = pytest.mark.slow

PACKAGE = reachable.PACKAGE
SOME = ("pca", "pca-supervised", "sva", "smartsva", "isva", "logo")


@pytest.fixture
def discarded(monkeypatch, tmp_path):
    """Given a function that makes some edit, the methods whose fits it discards."""
    parsed, source = reachable._bindings, reachable._source

    def keys():
        for cached in (reachable._read, fingerprint.code_fingerprint, fingerprint._built_in_fingerprint):
            cached.cache_clear()
        return {name: (scoring_code(), fingerprint.method_fingerprint(name)) for name in SOME}

    def edit_file(module, old, new):
        text = source(module).read_text()
        assert old in text
        (tmp_path / "edited.py").write_text(text.replace(old, new))
        monkeypatch.setattr(
            reachable, "_source", lambda m: tmp_path / "edited.py" if m == module else source(m)
        )
        edited = parsed.__wrapped__(module)
        monkeypatch.setattr(reachable, "_bindings", lambda m: edited if m == module else parsed(m))

    def after(*edit):
        before = keys()
        edit[0]() if callable(edit[0]) else edit_file(f"ccbench.{edit[0]}", *edit[1:])
        return {name for name, key in keys().items() if key != before[name]}

    yield after
    monkeypatch.undo()
    keys()


@pytest.mark.parametrize(
    ("edit", "methods"),
    [
        (("errors", "Did you mean", "Perhaps"), ()),
        (("methods.fitting", "broke down numerically", "failed"), ()),
        (("methods.pca", '"""', '""" '), ()),
        (("methods.registry", '"PCA"', '"Components"'), ()),
        (("stats.linalg", "\ndef residualise_gram", "\ndef unused(): pass\ndef residualise_gram"), ()),
        (("benchmark.store.layout", "report.html", "index.html"), ()),
        (("methods.pca", "k, True)", "k + 1, True)"), ["pca-supervised"]),
        (
            ("methods.pca", "\ndef supervised", "\nnp.seterr(all='raise')\ndef supervised"),
            ["pca", "pca-supervised"],
        ),
        (("methods.logo.estimate", " - ", " + "), ["logo"]),
        (("methods.fitting", "raise FitError(", "raise RuntimeError("), SOME),
        (("simulation.backgrounds", "_NOISE_DF = 7", "_NOISE_DF = 8"), SOME),
        (("stats.regression", " / ", " * "), SOME),
        (("scoring.metrics", "error**2", "error**4"), SOME),
        (("scoring.trial", "import numpy as np", "import cupy as np"), SOME),
    ],
)
def test_an_edit_discards_only_the_fits_that_it_could_change(discarded, edit, methods):
    assert discarded(*edit) == set(methods)


@pytest.mark.parametrize(("field", "value", "methods"), [("label", "New", []), ("random", True, ["pca"])])
def test_a_methods_entry_counts_where_it_steers_the_fit(discarded, monkeypatch, field, value, methods):
    edited = type(METHODS["pca"])(**vars(METHODS["pca"]) | {field: value})
    assert discarded(lambda: monkeypatch.setitem(METHODS, "pca", edited)) == set(methods)


@pytest.mark.parametrize(("library", "methods"), [("scipy", SOME), ("pandas", [])])
def test_a_library_counts_where_it_is_used(discarded, monkeypatch, library, methods):
    def upgraded(name, version=fingerprint._version):
        return "99" if name == library else version(name)

    assert discarded(lambda: monkeypatch.setattr(fingerprint, "_version", upgraded)) == set(methods)


def test_all_the_code_that_a_fit_runs_is_in_its_key():
    ran = set()

    def note(frame, *_):
        ran.add(frame.f_code)

    edit = {"methods": list(METHODS), "genes": 120, "samples": 16}
    grid = {"experiments": {"tiny": {"replace": True, "grid": {"recipe": "counts", "x": "groups", "k": 1}}}}
    [job] = plan(TINY, edit, grid).of_kind("fit").values()
    common = reachable.reachable([(score_fits.__module__, "score_fits")]).code.keys()
    for fit in job.spec.fits:
        METHODS[fit.call.method].function()
        ran.clear()
        before = sys.gettrace()
        sys.settrace(note)
        try:
            score_fits(job.spec.blocks[0].cell, "synthetic", 0, [fit], ["q=0.05"], {}, {})
        finally:
            sys.settrace(before)
        keyed = common | reachable.reachable([fingerprint._root(fit.call.method)]).code.keys()
        functions = {
            (".".join(Path(code.co_filename).relative_to(PACKAGE.parent).with_suffix("").parts), name)
            for code in ran
            if code.co_filename.startswith(str(PACKAGE))
            and (name := code.co_qualname.split(".")[0])[0] != "<"
        }
        functions = {(module.removesuffix(".__init__"), name) for module, name in functions}
        assert len(functions) > 20
        assert functions - keyed == {("ccbench.methods.method", "Method")}, fit.call.method


def test_dump_is_identical_on_every_supported_python():
    """Python 3.15 adds `is_lazy` to imports. A conda job may run another Python than the planner's."""
    assert reachable._dump(ast.parse("import a\nfrom b import c").body, []) == (
        "[Import(names=[alias(name='a')]),ImportFrom(module='b',names=[alias(name='c')],level=0)]"
    )
