"""Fit methods to one simulated dataset and score them."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.call import Call
from ccbench.methods.choose_k import choose_k
from ccbench.methods.registry import lookup
from ccbench.scoring import metrics as scores
from ccbench.scoring.entrants import COMPARATORS, KNOWN_CONFOUNDERS, ORACLE
from ccbench.scoring.oracle import known_confounders, oracle
from ccbench.scoring.runner import fit_call, run
from ccbench.simulation.truth import Dataset, Truth
from ccbench.study import Fit, Study

METRICS = (
    *scores.CALL_METRICS,
    *scores.FIT_METRICS,
    "seconds",
    *scores.RANK_METRICS,
    *scores.READING_METRICS,
)
Row = dict[str, Any]


class Trial:
    """One dataset, on which any number of methods can be scored. They share its products.

    With `split`, each random half is analysed alone, and scores are the mean over the two.
    `metrics` are a user's own, by name.
    """

    def __init__(
        self,
        dataset: Dataset,
        seed: int,
        split: bool = False,
        thresholds: Sequence[str] = scores.THRESHOLDS,
        metrics: Mapping[str, scores.Metric] | None = None,
    ) -> None:
        self._seed, self._thresholds, self._own = seed, thresholds, metrics or {}
        self.columns, self.shape = (*METRICS, *self._own), dataset.expression.shape
        self._parts = [dataset]
        if split:
            order = np.random.default_rng(seed).permutation(len(dataset.x))
            self._parts = [dataset.rows(np.sort(half)) for half in np.array_split(order, 2)]

    @cached_property
    def _studies(self) -> list[Study]:
        return [part.study() for part in self._parts]

    def score(self, call: Call) -> list[Row]:
        """A row of `columns` per threshold. A failed fit gives rows with its reason under `error`."""
        try:
            halves, error = self._score_parts(call), None
        except FitError as failure:
            halves, error = [], str(failure)
        rows = []
        for threshold in self._thresholds:
            row: Row = {"threshold": threshold}
            for name in self.columns:
                values = [half[threshold].get(name, np.nan) for half in halves]
                known = [value for value in values if value == value]
                row[name] = sum(known) / len(known) if known else np.nan
            rows.append(row | {"error": error})
        return rows

    def _score_parts(self, call: Call) -> list[dict[str, Row]]:
        fits, times = [], []
        for study, part in zip(self._studies, self._parts, strict=True):
            fit, error, seconds = run(study, call, self._seed, partial(_fit_entrant, part))
            if fit is None:
                raise FitError(error)
            fits.append(fit)
            times.append(seconds)
        reading = (COMPARATORS.get(call.method) or lookup(call.method)).reading
        called = [scores.calls(fit, self._thresholds) for fit in fits]
        others = called[::-1] if len(called) == 2 else [{}]
        return [
            self._score_part(fit, part.truth.of(reading), own, other, seconds)
            for fit, part, own, other, seconds in zip(fits, self._parts, called, others, times, strict=True)
        ]

    def _score_part(self, fit: Fit, truth: Truth, called: Row, other: Row, seconds: float) -> dict[str, Row]:
        strength, true = scores.evidence(fit), truth.effect != 0
        whole = scores.fit_metrics(fit, truth) | scores.own_metrics(self._own, fit, truth)
        whole |= {"seconds": seconds, "auc": scores.auc(strength, true)}
        if fit.readings:
            whole["total_leads"] = float(next(iter(fit.readings)) == "total")
        rows = {threshold: dict(whole) for threshold in self._thresholds}
        for threshold, row in rows.items():
            if threshold in called:
                row |= scores.call_metrics(called[threshold], truth, other.get(threshold))
            if threshold.startswith("p"):
                row["tpr_matched"] = scores.tpr_matched(strength, true, scores.level(threshold))
        for name, reading in fit.readings.items():
            for threshold, mask in scores.calls(reading, self._thresholds).items():
                rates = scores.call_metrics(mask, truth.of(name))
                rows[threshold] |= {f"{name}_{rate}": rates[rate] for rate in ("fpr", "tpr")}
        return rows


def _fit_entrant(dataset: Dataset, study: Study, call: Call, seed: int) -> Fit:
    if call.method == KNOWN_CONFOUNDERS:
        return known_confounders(study, dataset)
    if call.method == ORACLE:
        k = call.k if call.leading is None else call.leading
        return oracle(study, dataset, k if isinstance(k, int) else choose_k(study, k, seed))
    return fit_call(study, call, seed)
