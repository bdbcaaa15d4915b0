"""Dahl's Figure 2: QQ plots of each dataset's KS p-value."""

from itertools import cycle
from math import ceil

import pandas as pd
from matplotlib.figure import Figure

from ccbench.reports.figures.frame import SEQUENCE, explain, panel_title, panels
from ccbench.reports.figures.style import REFERENCE_LINE
from ccbench.reports.figures.view import View

_MOST_COLUMNS = 6


def draw_ks(table: pd.DataFrame, view: View) -> Figure:
    rows = []
    for k in sorted(table["k"].unique(), key=lambda k: (len(k), k)):
        present = [(m, k) for m in view.methods if ((table["method"] == m.id) & (table["k"] == k)).any()]
        rows += [
            present[i * _MOST_COLUMNS :][:_MOST_COLUMNS] for i in range(ceil(len(present) / _MOST_COLUMNS))
        ]
    figure, grid = panels(max(len(rows), 1), max(map(len, rows), default=1), (2.15, 2.75))
    colours = dict(zip(table["setting"].unique(), cycle(SEQUENCE)))
    count = 0
    for row, line in zip(rows, grid, strict=False):
        for (method, k), axes in zip(row, line, strict=False):
            own = table[(table["method"] == method.id) & (table["k"] == k)]
            axes.plot([0, 1], [0, 1], **REFERENCE_LINE)
            for setting, curve in own.groupby("setting", sort=False):
                p = curve["uniform_p"].iloc[0]
                label = f"{setting}: {f'{p:.2g}' if p >= 0.001 else '<0.001'}".lstrip(": ")
                axes.plot(curve["expected"], curve["ks_p"], color=colours[setting], label=label)
            axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlim=(0, 1), ylim=(-0.03, 1.03))
            axes.legend(
                loc="upper center", bbox_to_anchor=(0.45, -0.13), ncols=2, fontsize=7,
                handlelength=0.8, handletextpad=0.4, columnspacing=0.7,
            )  # fmt: skip
            panel_title(axes, count, method.label + (f"\nK = {k}" if k else ""), width=26)
            count += 1
        line[0].set_ylabel("Sorted KS p-values")
        for axes in line[len(row) :]:
            axes.remove()
    explain(
        figure,
        "Across: uniform quantiles. "
        "Under each panel: p of a two-sided KS test that the curve is the diagonal.",
    )
    return figure
