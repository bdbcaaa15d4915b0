"""From an audit's scores to a verdict on each method."""

from collections.abc import Mapping

import pandas as pd

from ccbench.analysis.auditing.scenarios import AS_IS, IF_CONFOUNDED, NO_EFFECT, PROGRAMME, SPARSE
from ccbench.analysis.auditing.stopping import chances
from ccbench.scoring.calibrated import calibration, half_width, rate_error
from ccbench.scoring.summaries import summarise

COLUMNS = ["fpr", "tpr", "fpr_se", "fpr_lower", "fpr_upper", "tpr_se", "replicates", "failed", "part"]


def judged_in(resembled: str) -> list[str]:
    """The scenarios on which advice rests. Where there is no effect, power is that for sparse ones."""
    return [NO_EFFECT, SPARSE if resembled == NO_EFFECT else resembled]


def summarise_scores(
    scores: pd.DataFrame, parts: Mapping[str, str], resembled: str, most: int
) -> pd.DataFrame:
    """A row per method and scenario, with bounds on the false positive rate: 0 and 1 after too few draws.

    `scores` has a row per replicate, with `fpr`, `tpr`, `error` and the number of `null_genes`.
    """
    table = summarise(scores, ["method", "scenario"], ["fpr", "tpr", "null_genes"])
    table["rate_error"] = rate_error(table["fpr_se"], table["replicates"], table["null_genes"])
    table["chances"] = chances(table["replicates"] + table["failed"], most)
    margin = half_width(table["rate_error"], table["replicates"], table["chances"])
    return table.assign(
        fpr_lower=(table["fpr"] - margin).clip(lower=0).fillna(0),
        fpr_upper=(table["fpr"] + margin).clip(upper=1).fillna(1),
        part=table["scenario"].map(parts),
        decisive=table["scenario"].isin(judged_in(resembled)),
    )


def verdict(cells: pd.DataFrame) -> str:
    """The one rule, on some of a method's scenarios. One in which most fits failed shows nothing."""
    rates = cells["fpr"].where(cells["replicates"] > cells["failed"])
    return calibration(rates, cells["rate_error"], cells["replicates"], looks=cells["chances"])


def judge(table: pd.DataFrame, real_calls: Mapping[str, int | None]) -> pd.DataFrame:
    """A row per method: its record on data like the real ones, in each part, and over all scenarios."""
    rows = []
    for method, cells in table.groupby("method", sort=False):
        row = {"method": method, "real_calls": real_calls[method]}
        alike = cells[cells["decisive"]]
        row |= {"resembled": verdict(alike), "resembled_fpr": alike["fpr"].max()}
        row["resembled_power"] = alike["tpr"].mean()
        for part in (AS_IS, IF_CONFOUNDED):
            own = cells[cells["part"] == part]
            row |= {part: verdict(own), f"{part}_fpr": own["fpr"].max()}
        worst = cells.sort_values("fpr", ascending=False).iloc[0]
        through_programme = cells["scenario"] == PROGRAMME
        row |= {
            "verdict": verdict(cells),
            "worst_scenario": worst["scenario"] if pd.notna(worst["fpr"]) else "",
            "worst_fpr": worst["fpr"],
            "highest_fpr_upper": cells["fpr_upper"].max(),
            "gene_specific_power": cells.loc[~through_programme, "tpr"].mean(),
            "programme_power": cells.loc[through_programme, "tpr"].mean(),
            "failed": cells["failed"].sum(),
        }
        rows.append(row)
    return pd.DataFrame(rows).astype({"real_calls": "Int64"})
