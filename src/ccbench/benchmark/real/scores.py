"""The scores of the methods on one draw of a task."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ccbench.analysis.options import CALL_Q
from ccbench.benchmark.real.draws import Draws
from ccbench.benchmark.store.fit_records import Record
from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.scoring.metrics import auc, evidence
from ccbench.scoring.runner import run
from ccbench.stats.linalg import Array
from ccbench.study import Fit

SCORES = ("true_calls", "false_calls", "auc", "calls", "any_call", "total_leads", "true_genes", "null_genes")


def scores(fit: Fit, truth: Array) -> Array:
    """`SCORES`, given a truth for each tested gene. One whose truth is NaN counts only among `calls`."""
    called, true, null = fit.q < CALL_Q, truth == 1, truth == 0
    ranking = auc(evidence(fit)[true | null], true[true | null])
    total_leads = next(iter(fit.readings)) == "total" if fit.readings else np.nan
    counts = (called & true).sum(), (called & null).sum()
    return np.array(
        [*counts, ranking, called.sum(), called.any(), total_leads, true.sum(), null.sum()], float
    )


def score_draw(draws: Draws, draw: int, calls: list[tuple[Call, bool]], seed: int) -> Iterator[Record]:
    """A record for each call, which is told the recorded batch or not."""
    prepare, unscored = cache(draws.prepared), np.full(len(SCORES), np.nan)
    for call, with_batch in calls:
        try:
            prepared = prepare(draw, with_batch)
        except InputError as error:  # such as a covariate that this draw ties to x
            yield Record(unscored, str(error), (0, 0))
            continue
        study = prepared.study
        fit, reason, _ = run(study, call, seed)
        values = unscored if fit is None else scores(fit, draws.truth[prepared.kept])
        yield Record(values, reason, (study.n_samples, study.n_genes))
