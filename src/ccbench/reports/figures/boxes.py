"""ISVA's Figure 2: six metrics, each method's spread over the runs."""

import pandas as pd
from matplotlib.figure import Figure

from ccbench.reports.figures.frame import explain, panels
from ccbench.reports.figures.labels import threshold_label
from ccbench.reports.figures.style import REFERENCE_LINE
from ccbench.reports.figures.view import View

BOX_TITLES = {
    "calls": "Genes called (NP)",
    "ppv": "Share of calls true (PPV)",
    "fnr": "True genes missed (FNR)",
    "tpr_confounded": "Confounded true genes\ncalled (SE-A)",
    "factor_correlation": "Best correlation with\nthe confounders (Corr)",
    "not_uniform": "Runs whose null p-values\nare not uniform (KS)",
}
_QUANTILES = {"whislo": "5%", "q1": "25%", "med": "50%", "q3": "75%", "whishi": "95%"}


def draw_boxes(table: pd.DataFrame, view: View) -> Figure:
    settings, methods = list(table["setting"].unique()), view.methods
    figure, grid = panels(
        max(len(settings), 1),
        len(BOX_TITLES),
        (max(2.05, 0.22 * len(methods)), 2.0),
        (0.5, 1.8),
        sharex=True,
        sharey="col",
    )
    cells = table.set_index(["setting", "metric", "method"])
    for setting, line in zip(settings, grid, strict=False):
        for metric, axes in zip(BOX_TITLES, line, strict=True):
            for position, method in enumerate(methods):
                if (setting, metric, method.id) not in cells.index:
                    continue
                cell = cells.loc[setting, metric, method.id]
                if metric == "not_uniform":
                    axes.bar(position, cell["mean"], 0.6, yerr=2 * cell["se"], color=method.colour)
                elif cell["count"]:
                    axes.bxp(
                        [{name: cell[column] for name, column in _QUANTILES.items()}],
                        [position], widths=0.6, patch_artist=True, showfliers=False, manage_ticks=False,
                        boxprops={"facecolor": method.colour, "edgecolor": method.colour, "alpha": 0.7},
                        medianprops={"color": "black"},
                    )  # fmt: skip
            axes.grid(axis="y")
        line[0].set_ylabel(setting, weight="bold")
        line[-1].axhline(0.05, **REFERENCE_LINE)
        line[-1].set_ylim(0, 1.05)
        if view.threshold.startswith("q"):
            line[1].axhline(1 - float(view.threshold[2:]), **REFERENCE_LINE)
        for p in table[table["setting"] == setting].get("sva_vs_isva_p", pd.Series()).dropna()[:1]:
            line[4].set_xlabel(f"SVA against ISVA: p = {p:.0e}", fontsize=7.5)
    for top, bottom, title in zip(grid[0], grid[-1], BOX_TITLES.values(), strict=True):
        top.set_title(title, fontsize=9)
        labels = [method.label for method in methods]
        bottom.set_xticks(range(len(methods)), labels, rotation=50, ha="right", rotation_mode="anchor")
    explain(
        figure,
        f"Calls at {threshold_label(view.threshold)}. Boxes: quartiles, with whiskers at 5% and 95%. "
        "Bars: ±2 Monte Carlo errors. Dotted: nominal level. p: paired Wilcoxon test.",
    )
    return figure
