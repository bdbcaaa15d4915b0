"""A check takes a method's name and raises `FitError` with what is wrong. Its docstring is the promise."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ccbench.errors import FitError, InputError
from ccbench.methods.contract.studies import awkward_studies, ingredients, study_of
from ccbench.methods.fitting import fit
from ccbench.methods.options import option_parameters
from ccbench.methods.plugins.entry import Plugin
from ccbench.methods.registry import largest_k, lookup
from ccbench.stats.linalg import Array
from ccbench.stats.regression import t_pvalues
from ccbench.study import Fit


def _expect(holds: Any, complaint: str) -> None:
    if not holds:
        raise FitError(complaint)


def _fit(name: str, given: dict[str, Any] | None = None, k: int = 3, seed: int = 0) -> Fit:
    study = study_of(**given or ingredients())
    return _valid(fit(study, name, k, seed), study.n_genes)


def _valid(result: Fit, n_genes: int) -> Fit:
    assert result.p.shape == result.statistic.shape == (n_genes,)
    for values in (_p(result), result.q):
        _expect(((values >= 0) & (values <= 1)).all(), "p or q is outside 0 to 1")
    for part in ("effect", "se", "statistic", "factors"):
        _expect(
            getattr(result, part) is None or np.isfinite(getattr(result, part)).all(), f"{part} is infinite"
        )
    return result


def _p(result: Fit) -> Array:
    """Or q, for a method that has nothing else."""
    return result.q if np.isnan(result.p).all() else result.p


def _gap(p: Array, other: Array) -> float:
    return float(np.abs(np.log10(np.maximum(p, 1e-300) / np.maximum(other, 1e-300))).max())


def _expect_same(name: str, p: Array, expected: Array) -> None:
    """A plug-in may draw at random or stop early, so it is allowed what a new seed changes, and a little."""
    allowed = 1e-3
    if isinstance(lookup(name), Plugin):
        allowed = 0.05 + 3 * _gap(_p(_fit(name, seed=1)), _p(_fit(name)))
    _expect((gap := _gap(p, expected)) < allowed, f"log10 p moved by up to {gap:.2g}")


def valid(name: str) -> None:
    """gives a valid answer for every gene"""
    _fit(name)


def repeatable(name: str) -> None:
    """gives the same answer for the same seed, whatever was fitted before"""
    first, used = _fit(name, seed=5), study_of(**ingredients())
    _fit(name, ingredients(seed=1))
    fit(used, name, 4, seed=7)
    again = fit(used, name, 3, seed=5)
    _expect(np.array_equal(_p(first), _p(again)), "two fits differ; in Python, draw from a parameter `rng`")


def input_kept(name: str) -> None:
    """leaves its input as it was"""
    given, original = ingredients(), ingredients()
    _fit(name, given)
    for key in given:
        _expect(np.array_equal(given[key], original[key]), f"it changed `{key}`")


def gene_order(name: str) -> None:
    """answers in the order of the genes"""
    given, order = ingredients(), np.random.default_rng(1).permutation(700)
    shuffled = given | {"expression": given["expression"][:, order], "controls": given["controls"][order]}
    _expect_same(name, _p(_fit(name, shuffled)), _p(_fit(name))[order])


def finds_effects(name: str) -> None:
    """finds a strong effect, with its sign and a tiny p that is not 0"""
    given = ingredients(80, 2000)
    given["expression"][:, 0] += 1.3 * given["tested"][:, 0]
    result = _fit(name, given)
    _expect(0 < _p(result)[0] < 1e-17, f"its p is {_p(result)[0]:.2g}")
    _expect(result.effect is None or result.effect[0] > 0, "a gene that rises with x has a negative effect")


def consistent(name: str) -> None:
    """gives a p that follows from its statistic and degrees of freedom"""
    result = _fit(name)
    if lookup(name).gives_p:
        _expect(_gap(result.p, t_pvalues(result.statistic, result.df)) < 1e-8, "p is not that of a t test")


def units(name: str) -> None:
    """changes only its effects with the units of x"""
    given = ingredients()
    before, after = _fit(name), _fit(name, given | {"tested": -50 * given["tested"]})
    _expect_same(name, _p(after), _p(before))
    if after.effect is not None and before.effect is not None and _gap(_p(after), _p(before)) < 1e-3:
        _expect(np.allclose(-50 * after.effect, before.effect, atol=1e-4), "effects are not per unit of x")


def no_factors(name: str) -> None:
    """takes K = 0, which `auto` can choose"""
    result = _fit(name, k=0)
    _expect(not result.k_used, f"it used {result.k_used} factors")
    if lookup(name).two_step:
        _expect(_gap(result.p, _fit("none").p) < 1e-7, "the result is not that of no correction")


def several_columns(name: str) -> None:
    """tests several columns of x at once"""
    try:
        result = _fit(name, ingredients(n_tested=2))
    except InputError as error:
        _expect(not lookup(name).multi_level and "one column at a time" in str(error), str(error))
        return
    _expect(result.effect is None or result.effect.shape == (700, 2), "it needs an effect for each column")
    _expect(np.median(_p(result)[:70]) < 0.1 * np.median(_p(result)[70:]), "it missed most true genes")


def awkward(name: str) -> None:
    """gives a valid answer or a clear error on tiny and degenerate studies"""
    iterates = "iterations" in option_parameters(name)
    fitted = 0
    for study in awkward_studies():
        largest = largest_k(study.n_samples, study.n_genes, study.basis.shape[1])
        for k in {min(3, largest), largest}:
            try:
                result = fit(study, name, k, options={"iterations": 20} if iterates else {})
            except FitError:
                continue
            _valid(result, study.n_genes)
            fitted += 1
    _expect(fitted >= 5, f"it fitted only {fitted} of them")


Check = Callable[[str], None]
ESSENTIAL: tuple[Check, ...] = (valid, repeatable, input_kept, gene_order)  # or its scores mean nothing
ADVISED: tuple[Check, ...] = (finds_effects, consistent, units, no_factors, several_columns, awkward)
