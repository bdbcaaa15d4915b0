"""Judge a claim against per-replicate results."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ccbench.benchmark.claims.claim import Claim, Measure
from ccbench.benchmark.claims.papers import PAPER_RUNS
from ccbench.scoring.calibrated import FEWEST_REPLICATES, half_width

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
TOO_FEW, NOT_RUN = "too few replicates", "not run at the paper's size"
HOLDS, FAILS = "holds", "fails"  # by the means alone

# What tells one cell of a claim from another.
DIMENSIONS = (
    *("method", "k", "sigma_x2", "causal_fraction", "sigma_u2", "rho2", "gene_share", "ratio"),
    *("samples", "share", "equation", "effect", "background"),
)
Results = Callable[[str, str], pd.DataFrame | None]  # an experiment's rows at a threshold, if it was run


def judge(claim: Claim, results: Results) -> dict[str, Any]:
    """The claim's row of `claims.tsv`."""
    row: dict[str, Any] = {
        "source": claim.source,
        "claim": claim.text,
        "rho2_reading": claim.reading,
        "paper_value": claim.paper_value,
        "criterion": claim.criterion,
        **dict.fromkeys(
            ("value", "mc_error", "cell", "background", "samples", "genes", "replicates", "at_this_size")
        ),
        "verdict": NOT_RUN,
        "note": claim.note,
        "provisional": None,
        "revised": claim.revised,
    }
    if claim.measure is None:
        return row
    measured = _select(claim.measure, results)
    subtracted = _select(claim.minus, results) if claim.minus else measured
    if measured is None or subtracted is None:
        return row | {
            "note": "Its experiment, or a method, setting or background that it needs, was not run."
        }

    cells = _cells(_difference(measured, subtracted, claim.times) if claim.minus else measured, claim)
    if cells.empty:
        return row | {"note": "No replicate gave a value."}
    decisive, outcome = _decide(cells, claim)
    shortfall = _shortfall(claim.measure, measured) or _shortfall(claim.minus or claim.measure, subtracted)
    provisional = HOLDS if claim.low <= decisive["mean"] <= claim.high else FAILS
    varying = [name for name in cells.columns[:-3] if cells[name].nunique(dropna=False) > 1]
    return row | {
        "value": decisive["mean"],
        "mc_error": decisive["sem"],
        "cell": ", ".join(_describe(name, decisive[name]) for name in varying if pd.notna(decisive[name])),
        "background": ", ".join(measured["background"].unique()),
        "samples": measured["samples"].max(),
        "genes": measured["genes"].max(),
        "replicates": decisive["count"],
        "at_this_size": outcome,
        "verdict": NOT_RUN if shortfall else outcome,
        "note": claim.note or shortfall,
        "provisional": provisional if decisive["count"] >= FEWEST_REPLICATES else None,
    }


def _describe(name: str, value: Any) -> str:
    name = name.replace("_other", " (subtracted)")
    return f"{name} = {value}" if isinstance(value, str) else f"{name} = {value:g}"


def _select(measure: Measure, results: Results) -> pd.DataFrame | None:
    rows = results(measure.experiment, measure.threshold)
    if rows is None:
        return None
    methods = measure.methods.split()
    rows = rows[rows["method"].isin(methods)]
    rows = rows.query(measure.where, engine="python") if measure.where and len(rows) else rows
    return rows.assign(measured=rows[measure.metric]) if set(rows["method"]) == set(methods) else None


def _dimensions(rows: pd.DataFrame) -> list[str]:
    # Studies differ in size, and are averaged over as if they were replicates.
    pooled = () if "experiment" in rows else ("samples", "background")
    return [name for name in DIMENSIONS if name in rows and name not in pooled]


def _difference(left: pd.DataFrame, right: pd.DataFrame, times: float) -> pd.DataFrame:
    """Pair rows by replicate, and by each dimension in which both sides take the same values."""
    names = _dimensions(left)
    alike = [name for name in names if pd.Index(left[name]).symmetric_difference(right[name]).empty]
    columns = [*names, "replicate", "measured"]
    pairs = left[columns].merge(right[columns], on=[*alike, "replicate"], suffixes=("", "_other"))
    return pairs.assign(measured=pairs["measured"] - times * pairs.pop("measured_other"), experiment="")


def _cells(rows: pd.DataFrame, claim: Claim) -> pd.DataFrame:
    names = _dimensions(rows)
    names += [f"{name}_other" for name in names if f"{name}_other" in rows]
    if claim.over:
        # Where some cells ran for longer, their later replicates would stand for the mean of all.
        rows = rows[rows["replicate"] <= _shortest_run(rows, names, claim.over)]
        names = [name for name in names if name.removesuffix("_other") not in claim.over]
        rows = rows.groupby([*names, "replicate"], dropna=False)["measured"].mean().reset_index()
    cells = rows.groupby(names, dropna=False)["measured"].agg(["mean", "sem", "count"]).reset_index()
    return cells[cells["count"] > 0]


def _shortest_run(rows: pd.DataFrame, names: list[str], over: tuple[str, ...]) -> pd.Series:
    """For each row, the last replicate of the shortest run among the cells that it is averaged with."""
    last = rows.groupby(names, dropna=False)["replicate"].transform("max")
    kept = [rows[name] for name in names if name.removesuffix("_other") not in over]
    return last.groupby(kept, dropna=False).transform("min")


def _decide(cells: pd.DataFrame, claim: Claim) -> tuple[pd.Series, str]:
    """The cell that decides the claim, and whether its 95% interval lies inside or outside the criterion.

    Whichever side needs only one lucky cell or group gets a Bonferroni correction.
    """
    groups = cells.groupby(list(claim.some) or np.zeros(len(cells)), dropna=False).ngroup()
    margin = np.minimum(cells["mean"] - claim.low, claim.high - cells["mean"])
    holds = (margin >= half_width(cells["sem"], cells["count"], groups.nunique())).groupby(groups).all()
    refutes = -margin > half_width(cells["sem"], cells["count"], groups.map(groups.value_counts()))
    if holds.any():
        outcome, candidates = REPRODUCED, groups.map(holds)
    elif refutes.groupby(groups).any().all():
        outcome, candidates = NOT_REPRODUCED, refutes
    else:
        outcome, candidates = TOO_FEW, margin.notna()
    worst_in_group = margin[candidates].groupby(groups).idxmin()
    return cells.loc[margin[worst_in_group].idxmax()], outcome


def _shortfall(measure: Measure, rows: pd.DataFrame) -> str:
    """How these rows fall short of the paper's run, if they do."""
    paper = PAPER_RUNS.get(measure.experiment)
    if paper is None:
        return "The paper's data were not used."
    if (share := paper.coverage(rows, measure.where)) < 1:
        return f"Only {share:.0%} of the paper's cells were run."
    return "" if paper.has_size(rows) else f"The paper's matrix is {paper.samples} × {paper.genes:,}."
