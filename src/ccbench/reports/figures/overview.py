"""Each method's worst error rates, beside its power."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ccbench.reports.figures.frame import explain, log_scale, panel_title, panels
from ccbench.reports.figures.heatmap import heat_panels, shade
from ccbench.reports.figures.labels import threshold_label
from ccbench.reports.figures.style import REFERENCE_LINE
from ccbench.reports.figures.view import View
from ccbench.scoring.calibrated import LIMIT

FDR = 0.05  # the q threshold that an overview shows
_FLOOR = 0.3
_ERRORS = {"worst_inflation": "se", "worst_fdp": "fdp_se"}


def draw_overview(table: pd.DataFrame, view: View) -> Figure:
    at = threshold_label(view.threshold)
    titles = {
        "worst_inflation": f"Worst false positive rate\nat {at}, over nominal",
        "worst_fdp": f"Worst share of calls\nfalse at q < {FDR}",
        "mean_tpr": f"Mean power\nat {at}",
        "mean_tpr_matched": f"Mean power at a true false\npositive rate of {view.threshold[2:]}",
    }
    return _ranking(table, view, titles) if table["scope"].nunique() == 1 else _by_experiment(table, titles)


def _ranking(table: pd.DataFrame, view: View, titles: dict[str, str]) -> Figure:
    """A line per method, which its version with genomic control shares. The best rankings come first."""
    rows = table.set_index("method")
    rows["worst_inflation"] = rows["worst_inflation"].clip(lower=_FLOOR)
    plain = [method for method in view.methods if not method.twin_of]
    plain.sort(key=lambda method: -np.nan_to_num(rows.loc[method.id, "mean_tpr_matched"]))
    places = {method.id: place for place, method in enumerate(plain)}
    twinned = {method.twin_of for method in view.methods if method.twin_of}
    margin = (0.3 + 0.07 * max(len(method.label) for method in plain), 1.1)
    figure, [line] = panels(1, len(titles), (2.25, 0.27 * len(plain) + 0.9), margin, sharey=True)
    for index, (axes, column) in enumerate(zip(line, titles, strict=True)):
        for method in view.methods:
            row = rows.loc[method.id]
            shift = 0.17 if method.twin_of else -0.17 if method.id in twinned else 0
            axes.errorbar(
                row[column], places[method.twin_of or method.id] + shift,
                xerr=2 * np.nan_to_num(row[_ERRORS[column]]) if column in _ERRORS else None,
                fmt="o", markersize=5, color=method.colour, elinewidth=0.9,
                markerfacecolor="white" if method.twin_of else method.colour,
            )  # fmt: skip
        for place in range(0, len(plain), 2):
            axes.axhspan(place - 0.5, place + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
        axes.grid(axis="x")
        axes.tick_params(axis="y", length=0)
        panel_title(axes, index, titles[column])
    log_scale(line[0].xaxis, (1, 3))
    line[0].set_xlim(0.8 * _FLOOR, np.fmax(4, 1.5 * rows["worst_inflation"].max()))
    line[0].set_yticks(range(len(plain)), [method.label for method in plain])
    line[0].set_ylim(len(plain) - 0.5, -0.5)
    line[1].set_xlim(-0.03, 1.03)
    line[3].sharex(line[2])
    line[3].autoscale(axis="x")
    for axes, nominal in ((line[0], 1), (line[1], FDR)):
        axes.axvline(nominal, **REFERENCE_LINE)
    line[0].axvline(LIMIT, **REFERENCE_LINE | {"linestyle": "--", "linewidth": 0.7})
    if twinned:
        fills = {"As it comes": "black", "With genomic control": "white"}
        marks = [Line2D([], [], marker="o", linestyle="", color="black", mfc=fill) for fill in fills.values()]
        line[3].legend(marks, fills, loc="upper right", bbox_to_anchor=(1, -0.04), ncols=2).set_in_layout(
            False
        )
        line[3].set_xlabel(" ")  # room for the legend
    explain(
        figure,
        f"Over {table['settings'].max()} settings of {table['scope'].iloc[0]}. Dotted: nominal. "
        f"Dashed: the limit for calibrated. Bars: ±2 Monte Carlo errors. "
        f"Multiples below {_FLOOR} are drawn at it.",
    )
    return figure


def _by_experiment(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    labels, scopes = list(table["label"].unique()), list(table["scope"].unique())
    figure, maps = heat_panels(2, labels, scopes)
    metrics = {"worst_inflation": "inflation", "mean_tpr": "tpr"}
    for index, (axes, column) in enumerate(zip(maps, metrics, strict=True)):
        values = table.groupby(["label", "scope"])[column].max().unstack()
        shade(axes, metrics[column], values.loc[labels, scopes])
        panel_title(axes, index, titles[column])
    explain(
        figure, "A column per experiment, over all its settings and K. A dash: not run there, or undefined."
    )
    return figure
