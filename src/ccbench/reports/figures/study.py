"""The ISVA paper's figures of a real study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ccbench.methods.registry import METHODS
from ccbench.reports.figures.frame import explain, panel_title, panels

_CUTS = (0, 1e-10, 1e-5, 0.001, 0.05, 1.01)
_SHADES = {
    "p < 1e-10": "#000000",
    "p < 1e-5": "#555555",
    "p < 0.001": "#999999",
    "p < 0.05": "#D5D5D5",
    "p ≥ 0.05": "#FFFFFF",
}
_COLOURS = {"SVA": METHODS["sva"].colour, "ISVA": METHODS["isva"].colour}


def _shade(axes: Axes, table: pd.DataFrame) -> None:
    if table.empty:
        axes.text(0.5, 0.5, "No factors", ha="center", transform=axes.transAxes)
        axes.set_axis_off()
        return
    factors, variables = table["factor"].unique(), table["variable"].unique()
    p = table.pivot(index="factor", columns="variable", values="p").loc[factors, variables]
    colours = ListedColormap(list(_SHADES.values()))
    axes.pcolormesh(p, cmap=colours, norm=BoundaryNorm(_CUTS, colours.N), edgecolors="#BBBBBB", linewidth=0.5)
    axes.set_xticks(
        np.arange(len(variables)) + 0.5, variables, rotation=30, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(np.arange(len(factors)) + 0.5, factors, fontsize=8)
    axes.set_ylim(len(factors), 0)
    axes.tick_params(length=0)


def _shaded_panels(table: pd.DataFrame) -> tuple[Figure, Axes, Axes]:
    rows = np.max([8, *table.groupby("method")["factor"].nunique()])
    figure, [[left, right]] = panels(1, 2, (3.2, 0.16 * rows + 1.5), (1.4, 0.9))
    handles = [Patch(facecolor=colour, edgecolor="#999999", label=label) for label, colour in _SHADES.items()]
    figure.legend(handles=handles, loc="outside right center")
    explain(figure, "p: regression for numbers, ANOVA for categories.")
    return figure, left, right


def components(table: pd.DataFrame) -> Figure:
    figure, left, right = _shaded_panels(table)
    shares = table.drop_duplicates("factor")
    left.barh(
        np.arange(len(shares)) + 0.5,
        100 * shares["share"],
        color=METHODS["pca"].colour,
        tick_label=shares["factor"],
    )
    left.set(xlabel="Share of variance (%)", ylim=(len(shares), 0))
    left.tick_params(axis="y", labelsize=8)
    _shade(right, table)
    panel_title(left, 0, "Variance")
    panel_title(right, 1, "Association")
    return figure


def associations(table: pd.DataFrame) -> Figure:
    figure, *pair = _shaded_panels(table)
    for index, (axes, method) in enumerate(zip(pair, _COLOURS, strict=True)):
        _shade(axes, table[table["method"] == method])
        panel_title(axes, index, method)
    return figure


def chips(table: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 2, (4.2, 2.8))
    levels = table["level"].unique()
    numbers = pd.to_numeric(table["level"], errors="coerce")
    continuous = numbers.notna().all() and len(levels) > 40
    ordered = sorted(levels, key=lambda level: (len(level), level))
    positions = (
        numbers if continuous else table["level"].map({level: i + 1 for i, level in enumerate(ordered)})
    )
    for index, axes in enumerate(grid.flat):
        method = list(_COLOURS)[index // 2]
        own = table[(table["method"] == method) & (table["rank"] == index % 2 + 1)]
        if own.empty:
            _shade(axes, own)
            continue
        first = own.iloc[0]
        axes.plot(positions[own.index], own["value"], "o", color=_COLOURS[method], alpha=0.6, markersize=3.5)
        axes.set(xlabel=first["variable"], ylabel=f"{first['factor']} (standardised)")
        if not continuous:
            named = len(ordered) <= 4
            axes.set_xticks(range(1, len(ordered) + 1), ordered if named else None)
            axes.set_xlim(0.4, len(ordered) + 0.6)
            axes.set_xlabel(first["variable"] + ("" if named else ", numbered in order"))
        panel_title(
            axes, index, f"{method}: adjusted R² = {first['adjusted_r2']:.2f}, F = {first['f']:.0f}", width=60
        )
    return figure
