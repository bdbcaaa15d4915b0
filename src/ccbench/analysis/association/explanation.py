"""What the sample sheet says about the broad pattern that goes with x."""

import numpy as np
import pandas as pd

from ccbench.analysis.association.table import evidence
from ccbench.analysis.options import CALL_Q
from ccbench.data.prepared import Prepared
from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.scoring.runner import run
from ccbench.stats.linalg import Array, column_sum_squares, explained_share, residualise
from ccbench.study import Design, Fit, Study

_MOST_COLUMNS = 20
_UNCORRECTED = Call("none", options={"moderated": True})


def explain_pattern(prepared: Prepared, fit: Fit) -> pd.DataFrame:
    """By column, x first: the share of the pattern that it `explains`, and the shared calls `left` after it.

    `left` is missing for a column that determines x, and so cannot be adjusted for.
    """
    assert fit.lead is not None and prepared.tested is not None
    study, score, blamed = prepared.study, fit.lead.score, fit.lead.column
    used = {*prepared.tested.variables, *prepared.adjusted, prepared.settings["subject"]}
    every = {name: prepared.block(name) for name in prepared.samples if name not in used}
    blocks = {name: block for name, block in every.items() if block is not None}
    shares = {name: explained_share(score, block, study.null_basis) for name, block in blocks.items()}
    shared = np.concatenate([evidence(test) == "shared" for test in fit.tests])
    rows: dict[str, tuple[float, int | None]] = {
        prepared.tested.name: (explained_share(score, study.tested, study.null_basis), int(shared.sum()))
    }
    for name in sorted(shares, key=lambda name: (name != blamed, -shares[name]))[:_MOST_COLUMNS]:
        rows[name] = shares[name], _calls_left(study, blocks[name], shared)
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="column"), ["explains", "left"])
    return table.assign(explains=table["explains"].clip(lower=0)).astype({"left": "Int64"})


def _calls_left(study: Study, block: Array, shared: Array) -> int | None:
    covariates = np.column_stack([study.covariates, block])
    try:
        design = Design(study.n_samples, study.tested, covariates, contrasts=study.design.contrasts)
    except InputError:
        return None
    if not shared.any():
        return 0
    adjusted = Study(study.matrix, design)
    testable = ~adjusted.degenerate_genes()
    fit = run(adjusted if testable.all() else adjusted.genes(testable), _UNCORRECTED, 0).fit
    if fit is None:
        return None
    called = np.array([test.q < CALL_Q for test in fit.tests])
    return int(np.sum(called & shared.reshape(len(called), -1)[:, testable]))


def pattern_correlations(study: Study, score: Array) -> Array:
    """Each gene's correlation with the pattern, given the covariates."""
    score = residualise(score, study.null_basis)
    spread = study.sum_squares() - column_sum_squares(study.project(study.null_basis))
    return study.project(score[:, None])[0] / np.sqrt(spread * (score @ score))
