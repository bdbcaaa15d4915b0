"""Running a call on a study, for everything that compares methods."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.methods.fitting import fit
from ccbench.methods.registry import lookup
from ccbench.study import Fit, Study


class Outcome(NamedTuple):
    """A fit, or the reason why there is none."""

    fit: Fit | None
    error: str = ""
    seconds: float = float("nan")  # of CPU, as if no product had been shared


def fit_call(study: Study, call: Call, seed: int) -> Fit:
    return fit(study, call.method, call.k, seed, call.options, leading=call.leading)


def run(study: Study, call: Call, seed: int, fitter: Callable[[Study, Call, int], Fit] = fit_call) -> Outcome:
    """Fit as `associate` would. A method that fails on these data gives an outcome, and raises nothing."""
    with suppress(InputError):  # importing a method is no part of its time; the fit reports any failure
        lookup(call.method).function()
    try:
        result, seconds = study.products.timed(lambda: fitter(study, call, seed))
    except InputError as error:
        return Outcome(None, str(error))
    return Outcome(result, "", seconds)
