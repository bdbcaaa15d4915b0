"""Means over replicates, with their Monte Carlo errors."""

from collections.abc import Sequence

import pandas as pd

from ccbench.scoring.metrics import level


def summarise(rows: pd.DataFrame, by: Sequence[str], metrics: Sequence[str]) -> pd.DataFrame:
    """A row per group: each metric's mean and `<metric>_se`, and how many `replicates` worked and `failed`.

    `rows` has one row per replicate in each group, and a reason under `error` where the fit failed.
    Errors are taken over replicates, since the genes of one dataset are not independent.
    """
    groups = rows.groupby(list(by), dropna=False, sort=False, observed=True)
    failed = groups["error"].count()
    columns = {"replicates": groups.size() - failed, "failed": failed}
    for metric in metrics:
        columns |= {metric: groups[metric].mean(), f"{metric}_se": groups[metric].sem()}
    return pd.DataFrame(columns).reset_index()


def inflation(rows: pd.DataFrame, suffix: str = "") -> pd.Series:
    """The error rate that each row's threshold promises to hold, as a multiple of its level."""
    rate = rows[f"fpr{suffix}"].where(rows["threshold"].str.startswith("p"), rows[f"fdp{suffix}"])
    return rate / rows["threshold"].map(level).astype(float)


def with_derived_metrics(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the papers' own measures to per-replicate rows. They follow from the stored ones."""
    return rows.assign(
        inflation=inflation(rows),
        ppv=(1 - rows["fdp"]).where(rows["calls"] > 0),
        fnr=1 - rows["tpr"],
        too_small=(rows["ks_p"] < 0.05).astype(float).where(rows["ks_p"].notna()),
        not_uniform=(rows["ks_two_sided_p"] < 0.05).astype(float).where(rows["ks_p"].notna()),
    )
