"""Checking what a plug-in returns, before anything is computed from it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ccbench.errors import FitError
from ccbench.stats.linalg import Array
from ccbench.stats.regression import f_from_pvalues
from ccbench.study import Factors, Fit, Study

_PARTS = ("p", "effect", "se", "statistic", "factors")


def checked(answer: object, study: Study) -> Factors | Fit:
    """Take `Factors`, a `Fit`, or a mapping with `factors` or with `p`. The message says what it returned."""
    if isinstance(answer, Mapping) and answer.get("p") is not None:
        answer = Fit(**{name: answer.get(name) for name in _PARTS})  # type: ignore[arg-type]
    elif isinstance(answer, Mapping) and "factors" in answer:
        answer = Factors(answer["factors"])
    if isinstance(answer, Factors):
        return replace(answer, values=_factors(answer.values, study))
    if isinstance(answer, Fit):
        return _fit(answer, study)
    what = f"the parts {list(answer)}" if isinstance(answer, Mapping) else type(answer).__name__
    raise FitError(f"{what}, and not Factors, a Fit, or a list with `factors` or with `p`")


def _numbers(values: object, name: str) -> Array:
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind")
    except TypeError, ValueError:
        raise FitError(f"`{name}` that is not an array of real numbers") from None


def _within(values: Array, name: str, low: float, high: float) -> Array:
    if count := np.count_nonzero(np.isnan(values)):
        raise FitError(f"`{name}` with {count} missing values")
    if (outside := values[(values < low) | (values > high)]).size:
        raise FitError(f"`{name}` with {outside.size} impossible values, such as {outside[0]:g}")
    return values


def _factors(values: object, study: Study) -> Array:
    factors = _numbers([] if values is None else values, "factors")
    if factors.size == 0:
        return np.empty((study.n_samples, 0))
    if factors.ndim not in (1, 2) or len(factors) != study.n_samples:
        raise FitError(f"`factors` of shape {factors.shape}, not a row for each of {study.n_samples} samples")
    return _within(factors.reshape(study.n_samples, -1), "factors", -1e150, 1e150)


def _by_gene(values: object, name: str, study: Study, low: float, high: float, width: int = 1) -> Array:
    numbers, shape = _numbers(values, name), (study.n_genes, width) if width > 1 else (study.n_genes,)
    if numbers.squeeze().shape != tuple(size for size in shape if size != 1):
        raise FitError(f"`{name}` of shape {numbers.shape}; the {study.n_genes} genes need {shape}")
    return _within(numbers.reshape(shape), name, low, high)


def _fit(fit: Fit, study: Study) -> Fit:
    width, largest = study.tested.shape[1], float(np.finfo(float).max)
    p = _by_gene(fit.p, "p", study, 0, 1)
    df = _within(_numbers(fit.df, "df"), "df", 1e-3, np.inf)
    df = _by_gene(df, "df", study, 0, np.inf) if df.ndim else df
    effect = None if fit.effect is None else _by_gene(fit.effect, "effect", study, -largest, largest, width)
    statistic = fit.statistic
    if statistic is None:
        statistic = f_from_pvalues(np.maximum(p, 1e-300), width, df)
        if width == 1:
            statistic = np.copysign(np.sqrt(statistic), 1 if effect is None else effect)
    factors = None if fit.factors is None else _factors(fit.factors, study)
    return replace(
        fit,
        effect=effect,
        se=None if fit.se is None else _by_gene(fit.se, "se", study, 0, np.inf, width),
        statistic=_by_gene(statistic, "statistic", study, -np.inf, np.inf),
        p=p,
        df=df if df.ndim else float(df),
        factors=factors,
        k_used=fit.k_used if factors is None or fit.k_used is not None else factors.shape[1],
        own_q=None if fit.own_q is None else _by_gene(fit.own_q, "own_q", study, 0, 1),
    )
