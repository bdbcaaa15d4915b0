"""Cis power, hotspot power and false pairs, across K."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from ccbench.methods.registry import METHODS
from ccbench.reports.figures.frame import SEQUENCE, explain, log_scale, panel_title, panels
from ccbench.reports.figures.style import REFERENCE_LINE

_TITLES = {
    "cis_power": "Cis effects found",
    "hotspot_power": "Hotspot's targets found",
    "false_trans": "False trans pairs",
    "false_at_hotspot": "False hotspot targets",
    "false_neighbours": "False cis neighbours",
}
_LOWEST = 0.25  # times nominal; a log axis has no place for 0


def across_k(table: pd.DataFrame, flat: str, level: float) -> Figure:
    """A row of panels for each kind of window. The method `flat` has no K."""
    kinds = table.groupby("windows", sort=False)
    figure, grid = panels(len(kinds), len(_TITLES), (2.3, 2.2), (0.5, 1.3), sharex=True, sharey="col")
    table = table.assign(k=pd.to_numeric(table["k"], errors="coerce"))
    for row, (kind, own) in enumerate(table.groupby("windows", sort=False)):
        for column, (score, title) in enumerate(_TITLES.items()):
            axes, is_rate = grid[row, column], score.startswith("false")
            looks = zip(cycle(SEQUENCE), cycle((3, 6.5, 3)))  # a point that hides another is the smaller
            for (method, line), (spare, size) in zip(own.groupby("method", sort=False), looks, strict=False):
                colour = METHODS[method].colour if method in METHODS else spare
                mean, error = line[score].clip(lower=_LOWEST * is_rate), line[f"{score}_se"].fillna(0)
                if method == flat or line["k"].isna().all():
                    axes.axhline(mean.iloc[0], color=colour, label=method)
                    axes.axhspan(
                        (mean - error).iloc[0], (mean + error).iloc[0], color=colour, alpha=0.15, lw=0
                    )
                else:
                    axes.errorbar(line["k"], mean, error, color=colour, marker="o", ms=size, label=method)
            panel_title(axes, row * len(_TITLES) + column, title)
            label = "times nominal" if is_rate else "power"
            axes.set_ylabel(f"{kind} neighbours\n{label}" if column == 0 else label)
            if is_rate:
                axes.axhline(1, **REFERENCE_LINE)
                log_scale(axes.yaxis, (1, 2, 5))
                axes.set_ylim(_LOWEST, 1.5 * max(table[score].fillna(0).max(), 2))
            else:
                axes.set_ylim(0, 1.03)
    for axes in grid[-1]:
        axes.set_xlabel("factors (K)")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right center")
    explain(figure, f"Pairs are called at p < {level:g}. Bars and bands are one standard error.")
    return figure
