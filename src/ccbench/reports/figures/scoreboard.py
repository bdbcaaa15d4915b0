"""The scoreboard: methods down the side, real tasks across the top."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.methods.registry import DEFAULT_METHOD
from ccbench.reports.figures.frame import explain, panel_title
from ccbench.reports.figures.style import NOTE_COLOUR

_CELL_WIDTH, _CELL_HEIGHT = 0.56, 0.24  # inches
_DARKEST_FALSE_CALLS = 1000


def scoreboard(table: pd.DataFrame) -> Figure:
    """A task with no true gene is judged by how often a method calls anything."""
    methods = list(table["method"].unique())
    genes = table.groupby("task")["true_genes"].transform("max")
    names = table["task"].map(lambda name: textwrap.fill(name, 8))
    lines = names.str.count("\n")
    names = (lines.max() - lines).map(lambda blank: "\n" * blank) + names + "\n"  # so that the titles line up

    def cells(text: pd.Series, shade: pd.Series, heading: pd.Series = names) -> pd.DataFrame:
        return table.assign(
            text=text + table["failed"].gt(0).map({True: "*", False: ""}), shade=shade, heading=heading
        )

    true, false, any_call = table["true_calls"], table["false_calls"], table["any_call"]
    found = cells(true.map(_count), true / genes, names + genes.map("of {:,.0f}".format).where(genes > 0, ""))
    wrong = cells(false.map(_count), np.log1p(false) / np.log1p(_DARKEST_FALSE_CALLS))
    parts = [
        ("True calls: darker is better", "Blues", found[genes != 0]),
        ("False calls: darker is worse", "Oranges", wrong[genes != 0]),
        ("Draws with a call", "Oranges", cells(any_call.map("{:.0%}".format), any_call)[genes == 0]),
    ]
    parts = [(title, colours, rows) for title, colours, rows in parts if len(rows)]
    widths = [max(rows["task"].nunique(), len(title) / 7) for title, _, rows in parts]
    margin = 0.8 + 0.07 * max(18, *map(len, methods))
    figure = Figure((max(sum(widths) * _CELL_WIDTH + margin, 7), len(methods) * _CELL_HEIGHT + 1.9))
    [row] = figure.subplots(1, len(parts), squeeze=False, sharey=True, width_ratios=widths)
    for index, (axes, (title, colours, rows)) in enumerate(zip(row, parts, strict=True)):
        _draw(axes, rows, methods, colours)
        panel_title(axes, index, title)
    row[0].set_yticks(
        range(len(methods)), [name + " (default)" * (name == DEFAULT_METHOD) for name in methods]
    )
    row[0].set_ylim(len(methods) - 0.5, -0.5)
    for name, label in zip(methods, row[0].get_yticklabels(), strict=True):
        label.set_fontweight(_weight(name))
    key = "Genes called at q < 0.05. –: not fitted, as for want of counts, control genes or a recorded batch."
    explain(
        figure, key + " *: some draws failed." * bool(((table["failed"] > 0) & (table["draws"] > 0)).any())
    )
    return figure


def _count(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 9.95 else f"{mean:.1f}".removesuffix(".0")


def _weight(method: str) -> str:
    return "bold" if method == DEFAULT_METHOD else "normal"


def _draw(axes: Axes, rows: pd.DataFrame, methods: list[str], colours: str) -> None:
    headings = list(rows["heading"].unique())
    fitted = rows[rows["draws"] > 0].set_index(["method", "heading"])
    for y, method in enumerate(methods):
        for x, heading in enumerate(headings):
            text, ink = "–", NOTE_COLOUR
            if (method, heading) in fitted.index:
                text, shade = fitted.loc[(method, heading), ["text", "shade"]]
                axes.barh(y, 0.96, 0.92, x - 0.48, color=colormaps[colours](0.85 * min(shade, 1.0)))
                ink = "white" if shade > 0.7 else "black"
            axes.text(x, y, text, color=ink, weight=_weight(method), ha="center", va="center_baseline")
    axes.xaxis.tick_top()
    axes.set_xticks(range(len(headings)), headings, fontsize=8)
    axes.set_xlim(-0.5, len(headings) - 0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
