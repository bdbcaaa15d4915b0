"""How many datasets each method needs in each scenario. The verdict's error is shared out among its looks."""

import numpy as np
import pandas as pd

from ccbench.scoring.calibrated import FEWEST_REPLICATES, LIMIT, NOMINAL, half_width
from ccbench.stats.linalg import Array

FIRST_DRAWS = 2  # of every scenario, so that each has a score


def looks(most: int) -> list[int]:
    """The numbers of datasets after which a scenario is judged: 5, 10, 20 and so on, then `most`."""
    return [count for power in range(20) if (count := FEWEST_REPLICATES * 2**power) < most] + [most]


def chances(drawn: pd.Series, most: int) -> Array:
    """The last look spends half of the error, and the earlier ones share the other half."""
    early = len(looks(most)) - 1
    return np.where(np.asarray(drawn) < most, max(2 * early, 1), 2 if early else 1)


def settled(cells: pd.DataFrame, n_scenarios: int) -> tuple[pd.Series, pd.Series]:
    """Masks of the scenarios that are clearly under the limit already, and of those clearly over it."""
    rate, limit = cells["fpr"], LIMIT * NOMINAL
    # A rate that looks low by luck also looks steady, so an early pass must allow for the spread that the
    # same relative scatter would have at the limit.
    cautious = np.maximum(cells["rate_error"], cells["fpr_se"] * limit / rate.clip(NOMINAL / 4, limit))
    below = half_width(cautious, cells["replicates"], cells["chances"])
    above = half_width(cells["rate_error"], cells["replicates"], cells["chances"] * n_scenarios)
    return rate + below <= limit, rate - above > limit


def wanted(cells: pd.DataFrame, most: int) -> dict[str, int]:
    """The number of datasets to reach next, for each of one method's scenarios that needs more.

    `cells` has a row per scenario. Each `part` has a verdict, and so have the `decisive` ones together.
    """
    drawn = cells["replicates"] + cells["failed"]
    passed, inflated = settled(cells, len(cells))
    broken = (drawn >= FEWEST_REPLICATES) & (cells["failed"] >= cells["replicates"])
    is_open = ~(passed | inflated | broken) & (drawn < most)

    chosen = pd.Series(False, cells.index)
    for among in (cells["decisive"], *(cells["part"] == part for part in cells["part"].unique())):
        if not inflated[among].any():
            rates = cells.loc[among & is_open, "fpr"]
            # One inflated scenario settles a verdict, so a suspect one goes first.
            chosen[[rates.idxmax()] if rates.max() > 2 * LIMIT * NOMINAL else rates.index] = True
    return {
        name: min(count for count in looks(most) if count > done)
        for name, done in zip(cells["scenario"][chosen], drawn[chosen], strict=True)
    }
