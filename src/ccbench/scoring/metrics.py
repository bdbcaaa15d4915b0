"""Scores of one fit against the truth. A score that is undefined is NaN."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from scipy import special

from ccbench.errors import FitError, InputError
from ccbench.simulation.truth import Truth
from ccbench.stats.linalg import Array
from ccbench.study import Fit

Metric = Callable[[Fit, Truth], float]

THRESHOLDS = ("p=0.01", "p=0.001", "q=0.01", "q=0.05")

CALL_METRICS = ("fpr", "tpr", "fdp", "calls", "tpr_confounded", "replication_rate")
FIT_METRICS = (
    *("bias", "causal_bias", "rmse", "coverage"),
    *("ks_statistic", "ks_p", "ks_two_sided_p", "factor_correlation"),
    *("k_used", "iterations", "converged", "dense_ratio"),
)
RANK_METRICS = ("tpr_matched", "auc")
READING_METRICS = ("specific_fpr", "specific_tpr", "total_fpr", "total_tpr", "total_leads")


def level(threshold: str) -> float:
    return float(threshold[2:])


def check_threshold(text: object) -> str:
    """The one spelling of a threshold such as "P < 1e-2"."""
    tidy = str(text).replace(" ", "").lower().replace("<", "=")
    try:
        if tidy[:2] in ("p=", "q=") and 0 < level(tidy) < 1:
            return f"{tidy[:2]}{level(tidy)}"
    except ValueError:
        pass
    raise InputError(f"a threshold is p= or q= and a level between 0 and 1, such as p=0.01, not {text!r}")


def calls(fit: Fit, thresholds: Iterable[str] = THRESHOLDS) -> dict[str, Array]:
    """A mask of the genes called at each threshold that the fit has values for."""
    values = {"p": fit.p, "q": fit.q} if _has_p(fit) else {"q": fit.q}
    return {each: values[each[0]] < level(each) for each in thresholds if each[0] in values}


def _has_p(fit: Fit) -> bool:
    return not np.isnan(fit.p).all()


def evidence(fit: Fit) -> Array:
    """Larger for a stronger call: by p or, without one, by q and then by the statistic's size."""
    if _has_p(fit):
        return -np.nan_to_num(fit.p, nan=2)
    keys = np.nan_to_num(np.abs(fit.statistic)) * 1j - np.nan_to_num(fit.q, nan=2)
    return np.unique(keys, return_inverse=True)[1]  # complex numbers sort by their real part first


def auc(strength: Array, true: Array) -> float:
    """The chance that a true gene ranks above a null one, with ties counting half."""
    if true.all() or not true.any():
        return np.nan
    null, causal = np.sort(strength[~true]), strength[true]
    return float(
        np.mean(null.searchsorted(causal, "left") + null.searchsorted(causal, "right")) / 2 / null.size
    )


def tpr_matched(strength: Array, true: Array, fpr: float) -> float:
    """The TPR at the cut-off whose true FPR is `fpr`. Genes tied at the cut-off are called in proportion."""
    if true.all() or not true.any():
        return np.nan
    null, causal = strength[~true], strength[true]
    allowed = fpr * null.size
    place = null.size - 1 - min(int(allowed + 1e-9), null.size - 1)
    cut = np.partition(null, place)[place]
    share_of_ties = max(allowed - np.count_nonzero(null > cut), 0) / np.count_nonzero(null == cut)
    return float(np.mean(causal > cut) + share_of_ties * np.mean(causal == cut))


def own_metrics(metrics: Mapping[str, Metric], fit: Fit, truth: Truth) -> dict[str, float]:
    """A user's scores. Raises `FitError` if one fails, or gives anything but a number."""
    scores = {}
    for name, metric in metrics.items():
        try:
            scores[name] = float(metric(fit, truth))
        except Exception as error:  # a user's code may raise anything
            raise FitError(f"metric {name} gave no number: {type(error).__name__}: {error}") from None
    return scores


def mean_or_nan(values: Array) -> float:
    return float(values.mean()) if values.size else np.nan


def call_metrics(called: Array, truth: Truth, called_in_other_half: Array | None = None) -> dict[str, float]:
    causal = truth.effect != 0
    false_calls = called & ~causal
    return {
        "fpr": mean_or_nan(called[~causal]),
        "tpr": mean_or_nan(called[causal]),
        "fdp": float(false_calls.sum() / max(called.sum(), 1)),
        "calls": float(called.sum()),
        "tpr_confounded": mean_or_nan(called[causal & truth.confounded]),
        "replication_rate": np.nan
        if called_in_other_half is None
        else mean_or_nan(called_in_other_half[false_calls]),
    }


def fit_metrics(fit: Fit, truth: Truth) -> dict[str, float]:
    """The scores that do not depend on a threshold."""
    scores = dict.fromkeys(FIT_METRICS, np.nan) | uniformity(fit.p[truth.effect == 0])
    if fit.effect is not None and fit.effect.ndim == 1:  # an F test has no single effect to score
        error = fit.effect - truth.effect
        scores["bias"] = float(error.mean())
        # Effects of both signs cancel in `bias`; this is negative when true effects are shrunk.
        scores["causal_bias"] = mean_or_nan((error * np.sign(truth.effect))[truth.effect != 0])
        scores["rmse"] = float(np.sqrt(np.mean(error**2)))
        if fit.se is not None:
            quantile = special.ndtri(0.975) if np.isinf(fit.df).all() else special.stdtrit(fit.df, 0.975)
            scores["coverage"] = float(np.mean(np.abs(error) <= quantile * fit.se))
    if fit.factors is not None and fit.factors.size and truth.confounders.size:
        count = truth.confounders.shape[1]
        correlations = np.corrcoef(truth.confounders, fit.factors, rowvar=False)[:count, count:]
        scores["factor_correlation"] = float(np.abs(correlations).max(axis=1).mean())
    reported = {
        "k_used": fit.k_used,
        "iterations": fit.progress.iterations,
        "converged": fit.progress.converged,
        "dense_ratio": fit.diagnostics.get("dense_ratio"),
    }
    return scores | {name: float(value) for name, value in reported.items() if value is not None}


def uniformity(p: Array) -> dict[str, float]:
    """Kolmogorov-Smirnov tests of p against the uniform: one-sided (p too small), and two-sided."""
    p = p[~np.isnan(p)]
    size = p.size
    if size == 0:
        return {}
    excess = np.arange(1, size + 1) / size - np.sort(p)
    above, below = float(excess.max()), float(1 / size - excess.min())
    stephens_scale = np.sqrt(size) + 0.12 + 0.11 / np.sqrt(size)
    return {
        "ks_statistic": above,
        # The exact tail sums over every gene; from here on its limit is within 0.001 of it.
        "ks_p": float(
            special.smirnov(size, above)
            if size < 100
            else np.exp(-((6 * size * above + 1) ** 2) / (18 * size))
        ),
        "ks_two_sided_p": float(special.kolmogorov(stephens_scale * max(above, below))),
    }
