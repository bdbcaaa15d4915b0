"""Methods by settings, with each value printed: for experiments with no axis to draw lines along."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from ccbench.reports.figures.frame import explain, panel_title, panels
from ccbench.reports.figures.labels import metric_label
from ccbench.reports.figures.view import View

_MOST_INCHES_ACROSS = 13


def draw_heatmap(table: pd.DataFrame, view: View) -> Figure:
    settings, metrics = list(table["setting"].unique()), list(table["metric"].unique())
    methods, labels = [method.id for method in view.methods], [method.label for method in view.methods]
    figure, maps = heat_panels(len(metrics), labels, settings)
    for index, (axes, metric) in enumerate(zip(maps, metrics, strict=True)):
        own = table[table["metric"] == metric]
        relative = metric.endswith(("fpr", "replication_rate")) and own["nominal"].notna().all()
        mean, error = (
            own.pivot(index="method", columns="setting", values=column).loc[methods, settings]
            / (own["nominal"].iloc[0] if relative else 1)
            for column in ("mean", "se")
        )
        shade(axes, "inflation" if relative else metric, mean, error)
        title = metric_label(metric, view.threshold) + ", as a multiple of nominal" * int(relative)
        panel_title(axes, index, title, width=max(30, 7 * len(settings)))
    explain(figure, "Cells: mean ± Monte Carlo error.")
    return figure


def heat_panels(count: int, rows: list[str], columns: list[str]) -> tuple[Figure, list[Axes]]:
    """Labelled, empty heat maps: side by side if they fit, and otherwise stacked."""
    width = max(0.5 * len(columns), 2.4)
    shape = (1, count) if count * width <= _MOST_INCHES_ACROSS else (count, 1)
    size = (width + 0.2, 0.29 * len(rows) + 1.6)
    figure, grid = panels(*shape, size, (0.4 + 0.07 * max(map(len, rows)), 0.9), sharey=True)
    names = [textwrap.fill(column, 30) for column in columns]
    for axes in grid.flat:
        axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=50, ha="right", rotation_mode="anchor")
        axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
        axes.set_ylim(len(rows), 0)
        axes.tick_params(length=0, labelsize=8.5)
        axes.spines[:].set_visible(False)
    return figure, list(grid.flat)


def shade(axes: Axes, metric: str, means: pd.DataFrame, errors: pd.DataFrame | None = None) -> None:
    """Errors are red, and all else blue."""
    mean = means.to_numpy(float)
    error = np.full(mean.shape, np.nan) if errors is None else errors.to_numpy(float)
    if low_high := {"inflation": (1, 40), "fdp": (0.05, 1)}.get(metric):
        depth, colours = LogNorm(*low_high, clip=True)(np.fmax(mean, 1e-9)), "OrRd"
    else:
        depth, colours = Normalize(0, 1 if "tpr" in metric else None)(np.nan_to_num(mean)), "Blues"
    depth = np.ma.masked_where(np.isnan(mean), depth)
    axes.pcolormesh(depth, cmap=colours, vmin=0, vmax=1.1, edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(mean):
        digits = 2 if metric != "inflation" else 1 if value < 9.95 else 0
        text = "–" if np.isnan(value) else f"{value:.{digits}f}"
        text += "" if np.isnan(error[row, column]) else f"\n±{error[row, column]:.{digits}f}"
        axes.text(
            column + 0.5, row + 0.52, text, ha="center", va="center", size=6.8 if "\n" in text else 8,
            color="white" if depth[row, column] > 0.65 else "black", linespacing=0.9, in_layout=False,
        )  # fmt: skip
