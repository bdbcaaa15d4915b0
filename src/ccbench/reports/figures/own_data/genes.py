"""Figures of one study's genes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.reports.figures.own_data.canvas import EVIDENCE_COLOURS, Canvas, shortened, styled
from ccbench.reports.figures.style import REFERENCE_LINE
from ccbench.stats.linalg import Array

_NAMED_GENES = 6
_MOST_POINTS = 20_000
_LABEL_COLOURS = {"": "#C4C4C4", **EVIDENCE_COLOURS, "called": EVIDENCE_COLOURS["specific"]}
_SERIES_COLOURS = {"no correction": "#888888", "total reading": _LABEL_COLOURS["shared"]}


def _minus_log10(p: Array) -> Array:
    return -np.log10(np.maximum(p, 1e-300))


@styled
def p_values(series: Mapping[str, Array]) -> Figure:
    """A histogram of each set of p-values, then their QQ plots together."""
    figure = Canvas(figsize=(9.5, 2.7))
    *panels, qq = figure.subplots(1, len(series) + 1)
    for panel, (name, p) in zip(panels, series.items(), strict=True):
        colour = _SERIES_COLOURS.get(name, _LABEL_COLOURS["called"])
        panel.stairs(*np.histogram(p, 20, (0, 1)), fill=True, color=colour)
        panel.axhline(p.size / 20, **REFERENCE_LINE | {"zorder": 3})
        panel.set(title=shortened(name), xlabel="p", xlim=(0, 1))
        ranks = np.unique(np.geomspace(1, max(p.size, 1), 1500).astype(int))[: p.size]
        expected, observed = _minus_log10(ranks / (p.size + 1)), _minus_log10(np.sort(p)[ranks - 1])
        qq.plot(expected, observed, ".", color=colour, markersize=3)
    panels[0].set_ylabel("genes")
    qq.axline((0, 0), slope=1, **REFERENCE_LINE)
    qq.set(title="QQ plot", xlabel="expected −log10 p", ylabel="observed −log10 p")
    return figure


@styled
def volcano(grid: Mapping[tuple[str, str], pd.DataFrame], effect_label: str) -> Figure:
    """A panel per contrast and analysis. Each table has `name`, `effect`, `p` and `label`."""
    n_rows = len({contrast for contrast, _ in grid})
    n_columns = -(-len(grid) // n_rows)
    figure = Canvas(figsize=(4.5 * n_columns, 3.5 * n_rows))
    panels = figure.subplots(n_rows, n_columns, squeeze=False)
    for panel, (titles, points) in zip(panels.flat, grid.items(), strict=False):
        _volcano_panel(panel, points.assign(height=_minus_log10(points["p"].to_numpy())).sort_values("p"))
        title = ": ".join(shortened(part, 30) for part in titles if part)
        panel.set(title=title, xlabel=effect_label, ylabel="−log10 p")
    return figure


def _volcano_panel(panel: Axes, points: pd.DataFrame) -> None:
    """The strongest genes are all drawn, and the crowd below them is thinned."""
    drawn = pd.concat([points[:_MOST_POINTS], points[_MOST_POINTS :: max(1, len(points) // _MOST_POINTS)]])
    for label, colour in _LABEL_COLOURS.items():
        if len(some := drawn[drawn["label"] == label]):
            legend = label and f"{label} ({(points['label'] == label).sum():,})"
            panel.plot(some["effect"], some["height"], ".", color=colour, markersize=3, label=legend)
    panel.margins(x=0.15, y=0.08)
    labelled, last = points[points["label"] != ""], np.inf
    if len(labelled):
        panel.legend(loc="lower right", markerscale=2.5, handletextpad=0)
    for point in labelled.head(_NAMED_GENES).itertuples():
        if last - point.height > 0.05 * points["height"].max():  # or the names would overlap
            place, last = (point.effect, point.height), point.height
            panel.annotate(
                shortened(point.name), place, (0, 3), textcoords="offset points", ha="center", size=7
            )
