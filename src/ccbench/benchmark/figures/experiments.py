"""The kinds of figure that an experiment can ask for."""

import numpy as np
import pandas as pd

from ccbench.benchmark.figures.made import Made
from ccbench.benchmark.figures.rows import at_each_k, note, read, settings
from ccbench.benchmark.specs.presentation import FigureSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.reports.figures.boxes import BOX_TITLES, draw_boxes
from ccbench.reports.figures.ks import draw_ks
from ccbench.reports.figures.rates import draw_rates
from ccbench.reports.figures.runtime import draw_runtime
from ccbench.scoring.metrics import level, uniformity
from ccbench.scoring.summaries import inflation, summarise, with_derived_metrics


def rates(spec: FigureSpec, layout: Layout) -> Made:
    [shown], x = spec.shown, spec.x
    rows = at_each_k(read(shown, layout, "summary", spec.threshold), shown)
    rows = rows.assign(inflation=inflation(rows), inflation_se=inflation(rows, "_se"))
    common = pd.DataFrame({"setting": settings(rows, [key for key in shown.varied if key != x])})
    if x:
        common[x] = rows["k_shown" if x == "k" else x]
    common = common.join(rows[["method", "threshold", "replicates", "failed"]])
    table = pd.concat(
        common.assign(
            metric=metric,
            mean=rows[metric],
            se=rows[f"{metric}_se"],
            nominal=_nominal(metric, spec.threshold),
        )
        for metric in spec.rows
    ).reset_index(drop=True)
    table["times_nominal"] = table["mean"] / table["nominal"]
    return Made(table, draw_rates(table, spec.view), note(spec, layout))


def _nominal(metric: str, threshold: str) -> float:
    """The level that a calibrated method would show, or NaN where the threshold promises none."""
    promised = ("fpr", "replication_rate") if threshold.startswith("p") else ("fdp",)
    if metric.endswith(promised):
        return level(threshold)
    return {"coverage": 0.95, "inflation": 1}.get(metric, np.nan)


def ks(spec: FigureSpec, layout: Layout) -> Made:
    [shown] = spec.shown
    rows = at_each_k(read(shown, layout, "metrics", spec.threshold), shown).dropna(subset="ks_p")
    rows["k"] = rows["k_shown"].where(rows["method"].isin(shown.follow_k), "")
    rows = rows.drop_duplicates(["cell", "replicate", "method", "k"])
    rows["setting"] = settings(rows, [key for key in shown.varied if key != "k"])
    table = rows.sort_values(["cell", "ks_p"], kind="stable")[["method", "k", "setting", "ks_p"]]
    groups = table.groupby(["method", "k", "setting"], sort=False)["ks_p"]
    table["expected"] = (groups.cumcount() + 1) / (groups.transform("size") + 1)
    table["uniform_p"] = groups.transform(lambda p: uniformity(p.to_numpy())["ks_two_sided_p"])
    return Made(table, draw_ks(table, spec.view), note(spec, layout))


def runtime(spec: FigureSpec, layout: Layout) -> Made:
    rows = read(spec.shown[0], layout, "metrics", spec.threshold)
    table = summarise(rows, ["method"], ["seconds", "iterations"])
    return Made(table, draw_runtime(table, spec.view), note(spec, layout))


def boxes(spec: FigureSpec, layout: Layout) -> Made:
    [shown] = spec.shown
    rows = at_each_k(read(shown, layout, "metrics", spec.threshold), shown)
    rows = with_derived_metrics(rows[rows["error"].isna()])
    rows["setting"] = settings(rows, shown.varied)
    long = rows.melt(["setting", "method", "replicate"], list(BOX_TITLES), "metric")
    groups = long.groupby(["setting", "metric", "method"], sort=False)["value"]
    table = groups.describe(percentiles=[0.05, 0.25, 0.5, 0.75, 0.95]).assign(se=groups.sem()).reset_index()
    for setting, runs in rows.groupby("setting"):
        paired = runs.pivot(index="replicate", columns="method", values="factor_correlation")
        if {"sva", "isva"} <= set(paired) and (difference := (paired["isva"] - paired["sva"]).dropna()).any():
            from scipy.stats import wilcoxon  # slow to import, and only this figure needs it

            here = (table["setting"] == setting) & (table["metric"] == "factor_correlation")
            table.loc[here, "sva_vs_isva_p"] = wilcoxon(difference).pvalue
    return Made(table, draw_boxes(table, spec.view), note(spec, layout))
