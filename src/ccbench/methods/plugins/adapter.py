"""A plug-in, in the form of a built-in method."""

import inspect
import json
from annotationlib import Format
from collections.abc import Callable
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, get_type_hints

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.plugins.answers import checked
from ccbench.methods.plugins.loading import load
from ccbench.methods.plugins.r_session import fit_in_r
from ccbench.methods.plugins.reference import resolve
from ccbench.study import Factors, Fit, Study


def as_method(text: str) -> Callable[..., Factors | Fit]:
    """A function of a study, K and a generator, whose signature lists the plug-in's options."""
    reference = resolve(text)
    function = None if reference.in_r else load(text)
    parameters = {} if function is None else _parameters(function)
    options = [_as_option(each, function) for each in parameters.values() if _is_option(each)]
    typed = {option.name for option in options if option.annotation is not Any}

    def method(study: Study, k: int, rng: np.random.Generator, /, **given: Any) -> Factors | Fit:
        given = {name: value if name in typed else _from_text(value) for name, value in given.items()}
        seed = int(rng.integers(2**31 - 1))
        answer: object
        if function is None:
            answer = fit_in_r(text, study, k, seed, given)
        else:
            answer = _fit_in_python(function, parameters, study, k, seed, given)
        try:
            return checked(answer, study)
        except FitError as error:
            raise FitError(f"{reference} returned {error}") from None

    if function is not None:
        method.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    return method


def _parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Those after the study. If none is called k, the first is K, unless it looks like an option."""
    try:
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    except Exception as error:  # FORWARDREF tolerates undefined names, but not `"Study" | None`
        raise FitError(f"cannot evaluate the signature of {function.__name__}: {error}") from error
    rest = {each.name: each for each in list(signature.parameters.values())[1:]}
    for first in list(rest.values())[:1]:
        required = first.default is first.empty and first.kind < Parameter.KEYWORD_ONLY
        if "k" not in rest and first.name != "rng" and (required or first.name == "K"):
            rest[first.name] = first.replace(name="k", kind=Parameter.POSITIONAL_ONLY)
    return {each.name: each for each in rest.values()}


def _is_option(parameter: Parameter) -> bool:
    return parameter.name not in ("k", "rng") and parameter.kind is not Parameter.VAR_POSITIONAL


def _resolve_annotation(annotation: object, function: Any) -> object:
    """Evaluate `annotation` in the globals of `function`. Return `Parameter.empty` if that fails."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"option": annotation})
    try:
        return get_type_hints(holder, namespace, include_extras=True)["option"]
    except Exception:  # an annotation is any expression, and may use names imported under TYPE_CHECKING
        return Parameter.empty


def _as_option(parameter: Parameter, function: Any) -> Parameter:
    annotation = _resolve_annotation(parameter.annotation, function)
    if annotation is parameter.empty:
        annotation = type(parameter.default) if isinstance(parameter.default, bool | str) else Any
    return parameter.replace(kind=max(parameter.kind, Parameter.KEYWORD_ONLY), annotation=annotation)


def _from_text(value: object) -> object:
    """The command line gives every option as text; one with no declared type is read as JSON if it can be."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value.lower() if value.lower() in ("true", "false") else value)
    except ValueError:
        return value


def _fit_in_python(
    function: Callable[..., Any],
    parameters: dict[str, Parameter],
    study: Study,
    k: int,
    seed: int,
    options: dict[str, Any],
) -> object:
    by_position = "k" in parameters and parameters["k"].kind is Parameter.POSITIONAL_ONLY
    offered = {"rng": np.random.default_rng(seed)} | ({} if by_position else {"k": k})
    named = {name: value for name, value in offered.items() if name in parameters}
    # Libraries such as scikit-learn draw from NumPy's global generator unless told otherwise.
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        return function(study, *[k] * by_position, **named, **options)
    finally:
        np.random.set_state(state)  # noqa: NPY002
