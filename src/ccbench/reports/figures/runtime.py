"""Dahl's Figure S8: time per dataset."""

import pandas as pd
from matplotlib.figure import Figure

from ccbench.reports.figures.frame import explain, panels
from ccbench.reports.figures.labels import axis_label
from ccbench.reports.figures.view import View


def draw_runtime(table: pd.DataFrame, view: View) -> Figure:
    styles = {method.id: method for method in view.methods}
    table = table.dropna(subset="seconds").sort_values("seconds")
    figure, [[axes]] = panels(1, 1, (6, 0.26 * len(table) + 0.6))
    shown = [styles[method] for method in table["method"]]
    bars = axes.barh(
        range(len(table)),
        table["seconds"],
        xerr=2 * table["seconds_se"].fillna(0),
        color=[method.colour for method in shown],
        tick_label=[method.label for method in shown],
    )
    axes.bar_label(bars, fmt="%.2g s", padding=4, fontsize=8)
    axes.set_xlabel(axis_label("seconds"))
    axes.margins(x=0.15, y=0.02)
    explain(figure, "Lines: ±2 Monte Carlo errors.")
    return figure
