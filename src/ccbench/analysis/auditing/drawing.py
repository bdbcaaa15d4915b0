"""Scoring methods on one planted dataset. Workers import only this."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ccbench.analysis.auditing.material import Material
from ccbench.methods.call import Call
from ccbench.scoring.calibrated import NOMINAL
from ccbench.scoring.metrics import mean_or_nan
from ccbench.scoring.runner import run
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.seeds import generator


def score(
    material: Material, name: str, scenario: Scenario, replicate: int, calls: list[Call], seed: int
) -> list[dict[str, Any]]:
    """A row per call. Several contrasts are scored together, and genes that cannot be tested not at all."""
    rng, rows = generator("audit", int(seed), name, replicate), []
    with threadpool_limits(1):  # sums in the same order, however many workers there are
        study, true = material.draw(scenario, rng)
        fit_seed = int(rng.integers(2**31))
        for call in calls:
            fit, error, _ = run(study, call, fit_seed)
            row = {"method": call.name, "scenario": name, "replicate": replicate, "error": error or None}
            rates = {"fpr": np.nan, "tpr": np.nan, "null_genes": np.count_nonzero(~true)}
            if fit is not None:
                p = np.stack([test.p for test in fit.tests])
                for rate, values in (("fpr", p[:, ~true]), ("tpr", p[:, true])):
                    rates[rate] = mean_or_nan(values[~np.isnan(values)] < NOMINAL)
            rows.append(row | rates)
    return rows
