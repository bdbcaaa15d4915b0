"""Each method's worst error rates and mean power, for each experiment apart."""

from typing import Any

import pandas as pd

from ccbench.benchmark.figures.made import Made
from ccbench.benchmark.figures.rows import note, read, settings
from ccbench.benchmark.specs.presentation import FigureSpec, Shown
from ccbench.benchmark.store.layout import Layout
from ccbench.reports.figures.overview import FDR, draw_overview
from ccbench.scoring.calibrated import calibration, rate_error
from ccbench.scoring.metrics import level


def overview(spec: FigureSpec, layout: Layout) -> Made:
    table = pd.DataFrame([row for shown in spec.shown for row in _standings(shown, layout, spec.threshold)])
    return Made(table, draw_overview(table, spec.view), note(spec, layout))


def _standings(shown: Shown, layout: Layout, threshold: str) -> list[dict[str, Any]]:
    """Methods can be compared only within an experiment, where they all saw the same datasets."""
    at_p, at_q = (_named(read(shown, layout, "summary", each), shown) for each in (threshold, f"q={FDR}"))
    nominal, standings = level(threshold), []
    for style in shown.methods:
        p, q = (rows[rows["method"] == style.id] for rows in (at_p, at_q))
        worst_p, worst_q = (
            rows.sort_values(rate, ascending=False, kind="stable").iloc[0]
            for rows, rate in ((p, "fpr"), (q, "fdp"))
        )
        if has_p := p["fpr"].notna().any():
            judged = p[p["fpr"].notna() | (p["failed"] > 0)]  # a setting may have no null gene
            null_genes = judged["genes"] * (1 - judged["causal_fraction"])
            error = rate_error(judged["fpr_se"], judged["replicates"], null_genes, nominal)
            verdict = calibration(judged["fpr"], error, judged["replicates"], nominal)
        else:
            verdict = calibration(q["fdp"], q["fdp_se"], q["replicates"], FDR)
        standings.append(
            {
                "scope": shown.experiment,
                "method": style.id,
                "label": style.label,
                "verdict": verdict,
                "mean_tpr": _power(p, "tpr"),
                "mean_tpr_matched": _power(p, "tpr_matched"),
                "worst_inflation": worst_p["fpr"] / nominal,
                "se": worst_p["fpr_se"] / nominal,
                "worst_fdp": worst_q["fdp"],
                "fdp_se": worst_q["fdp_se"],
                "worst_at": (worst_p if has_p else worst_q)["setting"],
                "settings": len(p),
                "failed": p["failed"].sum(),
            }
        )
    return standings


def _named(rows: pd.DataFrame, shown: Shown) -> pd.DataFrame:
    rows["k_shown"] = rows["k_rule"].fillna(rows["k"].map("{:g}".format)).replace("nan", "any")
    return rows.assign(setting=settings(rows, shown.varied))


def _power(rows: pd.DataFrame, metric: str) -> float:
    """A fit that failed found nothing. Leaving it out would reward failing in the hardest settings."""
    if rows[metric].isna().all():
        return float("nan")
    worked = rows["replicates"] / (rows["replicates"] + rows["failed"])
    return (rows[metric].where(worked > 0, 0) * worked).mean()
