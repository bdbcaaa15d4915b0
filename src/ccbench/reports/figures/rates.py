"""Metrics against one grid value, a line per method: Dahl's Figures 3 to 5, and users' experiments."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ccbench.reports.figures.frame import explain, line_style, log_scale, panel_title, panels
from ccbench.reports.figures.heatmap import draw_heatmap
from ccbench.reports.figures.labels import axis_label, metric_label
from ccbench.reports.figures.style import REFERENCE_LINE
from ccbench.reports.figures.view import View

_MOST_COLUMNS = 4
_LOG_AXES = ("k", "samples", "genes")
_LOG_METRICS = ("fpr", "inflation")
_SHARES = ("fpr", "tpr", "fdp", "tpr_matched", "tpr_confounded", "auc", "coverage", "replication_rate")
_LEGEND_LINE_INCHES, _LETTER_INCHES = 0.19, 0.065


def draw_rates(table: pd.DataFrame, view: View) -> Figure:
    if view.x is None:
        return draw_heatmap(table, view)
    settings, metrics = list(table["setting"].unique()), list(table["metric"].unique())
    # One setting's metrics stand side by side; otherwise each metric has a row.
    across = len(settings) == 1
    n_columns = min(len(metrics if across else settings), _MOST_COLUMNS)
    n_rows = ceil(len(metrics) / n_columns) if across else len(metrics) * ceil(len(settings) / n_columns)
    size = (3.1 if n_columns > 1 else 4.5, 2.7 if n_rows > 1 else 3.4)
    legend_columns = ceil((len(view.methods) + 1) * _LEGEND_LINE_INCHES / (n_rows * size[1]))
    legend_width = 0.9 + _LETTER_INCHES * max(13, *(len(method.label) for method in view.methods))
    figure, grid = panels(n_rows, n_columns, size, (legend_columns * legend_width, 0.9))
    unused = set(grid.flat)
    for row, metric in enumerate(metrics):
        own = table[table["metric"] == metric]
        first = None
        for index, setting in enumerate(settings):
            block, column = divmod(index, n_columns)
            place = row if across else (block * len(metrics) + row) * n_columns + column
            axes = grid.flat[place]
            unused.remove(axes)
            if first is None:
                first = axes
            elif "tpr" not in metric:  # power differs too much between settings to share a scale
                axes.sharey(first)
            _panel(axes, own[own["setting"] == setting], view)
            if grid.size > 1:
                panel_title(axes, place, setting)
            if across or row == len(metrics) - 1:
                axes.set_xlabel(axis_label(view.x), fontsize=8.5)
            if column == 0:
                axes.set_ylabel(metric_label(metric, view.threshold, "\n"))
    for axes in unused:
        axes.remove()
    handles = [Line2D([], [], **line_style(method)) for method in view.methods]
    if table["nominal"].notna().any():
        handles.append(Line2D([], [], label="Nominal level", **REFERENCE_LINE))
    labels = [str(handle.get_label()) for handle in handles]
    figure.legend(handles, labels, loc="outside right center", handlelength=3, ncols=legend_columns)
    floors = [
        f" Values below {_floor(metric, view):g} are drawn at it."
        for metric in _LOG_METRICS
        if (table.loc[table["metric"] == metric, "mean"] < _floor(metric, view)).any()
    ]
    explain(figure, "".join(["Bands: ±2 Monte Carlo errors.", *floors]))
    return figure


def _floor(metric: str, view: View) -> float:
    """A log axis has no place for a rate of 0."""
    if metric == "inflation":
        return 0.1
    return float(view.threshold[2:]) / (10 if view.threshold.startswith("p") else 100)


def _panel(axes: Axes, table: pd.DataFrame, view: View) -> None:
    values = table[view.x]
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.isna().any() or values.dtype == bool or (view.x in _LOG_AXES and (numbers == 0).any()):
        positions, labels = pd.factorize(values)
        names = [str(label) for label in labels]
        axes.set_xticks(range(len(names)), names)
        if len("".join(names)) > 30:
            for label in axes.get_xticklabels():
                label.set(rotation=25, ha="right", rotation_mode="anchor")
    else:
        positions = numbers.to_numpy()
        if view.x in _LOG_AXES:
            log_scale(axes.xaxis)
            axes.set_xticks(np.unique(positions))
    metric = table["metric"].iloc[0]
    logged, is_share = metric in _LOG_METRICS, metric.endswith(_SHARES)
    lowest = _floor(metric, view) if logged else 0 if is_share else -np.inf
    highest = 1 if is_share else np.inf
    axes.update_datalim([(position, 0) for position in positions], updatey=False)  # those with no value too
    if logged:
        log_scale(axes.yaxis, (1, 3))
        axes.update_datalim([(positions[0], 10 * lowest), (positions[0], 30 * lowest)])
    opacity = min(0.1, 0.9 / len(view.methods))  # many bands pile up
    for method in view.methods:
        own = (table["method"] == method.id).to_numpy()
        mean, error = table["mean"].to_numpy()[own], 2 * table["se"].to_numpy()[own]
        band = np.clip([mean - error, mean + error], lowest, highest)
        axes.fill_between(positions[own], *band, color=method.colour, alpha=opacity, linewidth=0)
        axes.plot(positions[own], np.maximum(mean, lowest), **line_style(method))
    if not np.isnan(nominal := table["nominal"].iloc[0]):
        axes.axhline(nominal, **REFERENCE_LINE | {"zorder": 3})
    axes.grid(axis="y")
