"""Run any registered method on a study."""

import pickle
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from ccbench.errors import FitError, InputError
from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.calibration import allow_for_holes, genomic_control
from ccbench.methods.call import K
from ccbench.methods.choose_k import RULES, choose_k
from ccbench.methods.options import check_options
from ccbench.methods.registry import largest_k, lookup
from ccbench.study import Factors, Fit, Study

_TEST_OPTIONS = ("moderated", "genomic_control")  # they shape the test, and no method sees them


def fit(
    study: Study,
    name: str,
    k: K = "auto",
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    *,
    leading: int | None = None,
) -> Fit:
    """Fit a method and test every gene. A method with no K ignores `k`.

    With `leading`, a two-step method estimates `k` factors and adjusts for only the first `leading`.
    Raises `InputError` for a request that makes no sense and `FitError` where the method fails on these data.

    >>> import numpy as np
    >>> from ccbench.methods.fitting import fit
    >>> from ccbench.study import Study
    >>> x, values = np.repeat([0, 1], 10), np.random.default_rng(0).normal(size=(20, 500))
    >>> result = fit(Study(values, x), "pca", k=3)
    >>> result.p.shape, result.df
    ((500,), 15.0)
    """
    method = lookup(name)
    if study.tested.shape[1] == 0:
        raise InputError("there is no tested variable")
    if leading is not None and method.uses_k:
        _check_count(leading, "the number of leading factors")
        if method.two_step is False:
            raise InputError(f"{name} cannot test with only its leading factors")
    contrasts = study.design.contrasts
    if len(contrasts) == 1 and not method.two_step:
        study = study.narrowed(*contrasts)
    if study.tested.shape[1] > 1 and not method.multi_level:
        raise InputError(f"{name} tests one column at a time; choose one contrast of two levels")
    checked = check_options(name, options or {})
    moderated, calibrated = (checked.pop(key, False) for key in _TEST_OPTIONS)

    result = _estimate(study, name, k, seed, checked)
    if isinstance(result, Factors):
        result = adjusted_test(study, replace(result, values=result.values[:, :leading]), moderated)
    elif method.two_step is None and (moderated or leading is not None):
        raise InputError(f"{name} makes its own test, which cannot be moderated or use only leading factors")
    else:
        result = replace(result, df_tested=study.tested.shape[1])
        if study.matrix.missing is not None and not method.allows_for_holes:
            result = allow_for_holes(result, study)
    failed = np.isnan(result.p if method.gives_p else result.q)
    if (failed if study.matrix.missing is None else failed & ~study.matrix.missing.any(axis=0)).any():
        raise FitError(f"{name} broke down numerically on these data")

    if study.design.contrasts and result.estimates is None:
        raise InputError(f"{name} cannot test several contrasts from one fit; choose one")
    tests = [result.testing(rows) for rows in study.design.contrasts.values()] or [result]
    if calibrated:
        tests = [genomic_control(test) for test in tests]
    return replace(tests[0], contrasts=dict(zip(contrasts, tests, strict=False)))


def estimate_factors(
    study: Study, name: str, k: K = "auto", seed: int = 0, options: Mapping[str, Any] | None = None
) -> Factors:
    """Estimate a two-step method's factors and test nothing. An unsupervised method needs no x."""
    method = lookup(name)
    if method.two_step is False or not method.gives_factors:
        raise InputError(f"{name} estimates no factors apart from its test")
    if method.supervised and study.tested.shape[1] == 0:
        raise InputError(f"{name} needs a tested variable")
    checked = {
        key: value for key, value in check_options(name, options or {}).items() if key not in _TEST_OPTIONS
    }
    estimate = _estimate(study, name, k, seed, checked)
    if not isinstance(estimate, Factors):
        raise InputError(f"{name} estimates no factors apart from its test")
    return estimate


def _check_count(value: object, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{what} must be a whole number, 0 or more, not {value!r}")


def check_k(study: Study, k: K) -> None:
    """Refuse a K that no method could use."""
    if k not in RULES:
        _number_of_factors(study, k, 0)


def _number_of_factors(study: Study, k: K, seed: int) -> int:
    if isinstance(k, str):
        return choose_k(study, k, seed)
    _check_count(k, "K")
    largest = largest_k(study.n_samples, study.n_genes, study.basis.shape[1])
    if k > largest:
        raise InputError(
            f"K = {k} is too large: {study.n_samples} samples and {study.n_genes} genes "
            f"allow at most {largest} with this design"
        )
    return int(k)


def _estimate(study: Study, name: str, k: K, seed: int, options: dict[str, Any]) -> Factors | Fit:
    method = lookup(name)
    _check_count(seed, "the seed")
    study.check_genes()
    if method.needs == "controls" and study.controls is None:
        raise InputError(f"{name} needs negative-control genes, which are known not to respond to x")
    if method.needs == "confounders" and not study.confounders:
        raise InputError(f"{name} needs at least one known confounder to select its factors by")
    if method.needs == "counts" and study.matrix.counts is None:
        raise InputError(f"{name} needs raw counts")
    count = _number_of_factors(study, k, int(seed)) if method.uses_k else None
    request = name, count, int(seed) if method.random else None
    # A plug-in's options may be lists or arrays, which cannot be keys as they are.
    return study.products.get((*request, pickle.dumps(options)), lambda: _run(study, *request, options))


def _run(study: Study, name: str, k: int | None, seed: int | None, options: dict[str, Any]) -> Factors | Fit:
    arguments: list[Any] = [study]
    if k is not None:
        arguments.append(k)
    if seed is not None:
        arguments.append(np.random.default_rng(seed))
    try:
        return lookup(name).function()(*arguments, **options)
    except np.linalg.LinAlgError as error:
        raise FitError(f"{name} broke down numerically on these data: {error}") from None
