"""Plain warnings about a corrected analysis: what happened, what it may mean and what to try."""

import numpy as np
import pandas as pd

from ccbench.analysis.options import CALL_Q
from ccbench.data.preparation import Prepared
from ccbench.methods.registry import lookup
from ccbench.stats.linalg import Array, orthonormalise, residualise
from ccbench.study import Fit, Study

_FEWEST_CALLS = 20  # fewer may come and go by chance
_HIGH_R2 = 0.75  # standard errors are doubled


def share_predicted(study: Study, factors: Array | None) -> float:
    """Adjusted R² of x on the factors, given the covariates; for several columns, of their likeliest mix."""
    if factors is None or factors.size == 0:
        return 0.0
    basis = orthonormalise(residualise(factors, study.null_basis))[0]
    r2 = np.linalg.norm(basis.T @ study.tested_basis, ord=2) ** 2
    df = study.n_samples - study.null_basis.shape[1]
    return float(1 - (1 - r2) * df / max(df - basis.shape[1], 1))


def too_small(method: str, study: Study) -> list[str]:
    least = lookup(method).least_samples
    warning = (
        f"{method} needs at least {least} samples, and there are {study.n_samples}: in the benchmark's "
        "studies of this size, too many of its calls were false. Use the default method."
    )
    return [warning] if study.n_samples < least else []


def cautions(prepared: Prepared, method: str, fit: Fit, table: pd.DataFrame) -> list[str]:
    """None for a fit with two readings, whose headline says all this."""
    assert prepared.tested is not None
    if fit.lead is not None:
        return []
    x, entry = prepared.tested.name, lookup(method)
    before, after = table["uncorrected_q"] < CALL_Q, table["q"] < CALL_Q
    found = [entry.caution] if entry.caution else []
    if before.sum() >= _FEWEST_CALLS and (before & after).sum() < before.sum() / 2:
        found.append(
            f"The correction removed most of the association with {x}: of {before.sum():,} genes called "
            f"without it, {(before & after).sum():,} remain. They may be a confounder's, or real biology. "
            "The default method keeps both readings, and says what the pattern is."
        )
    if after.sum() >= max(_FEWEST_CALLS, table["q"].count() / 2):
        found.append(
            f"Most genes were called. Either {x} has a very broad effect, or a confounder goes with it and "
            "was not removed. `ccbench audit` shows whether this method holds its error rate on these data."
        )
    if (r2 := share_predicted(prepared.study, fit.factors)) > _HIGH_R2:
        found.append(
            f"The factors nearly predict {x}: they explain {r2:.0%} of its variance, so little is left to "
            f"test and results may swing with K. They may be confounders that go with {x}, or its own broad "
            "effect. Try a smaller --k, and --stability to see which calls last."
        )
    if entry.uses_k and fit.k_used == 0:
        found.append(f"{method} used no factors, so nothing hidden was corrected for.")
    return found
