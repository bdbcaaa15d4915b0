"""The figures of the bias theory."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.reports.figures.frame import SEQUENCE, explain, log_scale, panel_title, panels
from ccbench.reports.figures.style import REFERENCE_LINE


def spectrum(table: pd.DataFrame) -> Figure:
    figure, [[each, total]] = panels(1, 2, (3.8, 3))
    each.plot(table["pc"], 100 * table["share"], ".", color=SEQUENCE[3])
    total.plot(table["pc"], 100 * table["cumulative"], color=SEQUENCE[3])
    for row in table[table["pc"].isin([1, 10, 20])].itertuples():
        total.plot(row.pc, 100 * row.cumulative, "o", color=SEQUENCE[3])
        label = f"top {row.pc}: {row.cumulative:.0%}"
        total.annotate(label, (row.pc, 100 * row.cumulative), (7, -8), textcoords="offset points")
    log_scale(each.yaxis)
    total.set_ylim(0, 102)
    for index, (axes, label) in enumerate(((each, "Share of variance (%)"), (total, "Cumulative share (%)"))):
        log_scale(axes.xaxis)
        axes.set(xlabel="Principal component", ylabel=label)
        panel_title(axes, index)
    return figure


def weights(table: pd.DataFrame) -> Figure:
    figure, [[axes]] = panels(1, 1, (6, 3.4))
    for colour, (share, own) in zip(SEQUENCE, table.groupby("share"), strict=False):
        label = {0: "white noise", 1: "the background"}.get(share, f"{share:.0%} background, the rest noise")
        axes.plot(own["pc"], own["weight"], ".-", color=colour, label=label)
    log_scale(axes.xaxis, (1, 2, 5))
    log_scale(axes.yaxis)
    axes.set(xlabel="Principal component, j", ylabel="Expected weight, wⱼ")
    axes.legend()
    return figure


def errors(table: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 2, (3.5, 3))
    for index, (axes, ((equation, effect), own)) in enumerate(
        zip(grid.flat, table.groupby(["equation", "effect"]), strict=True)
    ):
        axes.plot(
            1e3 * own["predicted"],
            1e3 * own["exact"],
            ".",
            color=SEQUENCE[3],
            alpha=0.3,
            ms=3,
            rasterized=True,
        )
        axes.axline((0, 0), slope=1, **REFERENCE_LINE | {"zorder": 3})
        first = own.iloc[0]
        text = f"correlation {first['correlation']:.3f}\nslope {first['slope']:.2f}"
        axes.text(0.04, 0.96, text, transform=axes.transAxes, va="top")
        axes.set(xlabel="Predicted error × 1,000", ylabel="Exact error × 1,000")
        panel_title(axes, index, f"Equation {equation}, effect a = {effect:g}")
    explain(figure, "A random subset of points is drawn; the statistics use all.")
    return figure


def ratios(table: pd.DataFrame) -> Figure:
    figure, [[axes]] = panels(1, 1, (6, 3.2))
    for colour, (k, own) in zip(SEQUENCE, table.groupby("k"), strict=False):
        axes.step(own["ratio"], 100 * own["share"], where="mid", color=colour, label=f"K = {k}")
    axes.axvline(1, **REFERENCE_LINE)
    axes.set(xlabel="t with K supervised PCs, over t without", ylabel="Share of genes (%)")
    axes.legend()
    explain(figure, "Bins are 0.02 wide; the last holds all larger ratios.")
    return figure


def _curve(axes: Axes, table: pd.DataFrame, x: str, colour: str, label: str) -> None:
    mean, error = table["value"], 2 * table["value_se"]
    axes.plot(table[x], mean, "o-", color=colour, label=label)
    axes.fill_between(table[x], mean - error, mean + error, color=colour, alpha=0.15, linewidth=0)
    log_scale(axes.xaxis)
    axes.set_xticks(table[x])


def extension(table: pd.DataFrame) -> Figure:
    figure, [line] = panels(1, 2, (3.8, 3))
    labels = {"correlation": "Correlation with the exact error", "slope": "Slope of the exact error on it"}
    for index, (axes, quantity) in enumerate(zip(line, labels, strict=True)):
        shown = table[(table["quantity"] == quantity) & (table["equation"] == 8)]
        for colour, (effect, own) in zip(SEQUENCE[1:], shown.groupby("effect"), strict=False):
            _curve(axes, own, "k", colour, f"effect a = {effect:g}")
        axes.axhline(1, **REFERENCE_LINE)
        axes.set(xlabel="Number of PCs, K", ylabel=labels[quantity])
        panel_title(axes, index)
    line[0].legend()
    explain(figure, "Bands: ±2 Monte Carlo errors.")
    return figure


def persistence(table: pd.DataFrame) -> Figure:
    figure, [[axes]] = panels(1, 1, (6, 3.2))
    labels = {
        "standard_error": "Standard error of a null gene's effect",
        "rms_error": "Its bias (root mean square)",
    }
    for colour, (quantity, label) in zip(SEQUENCE, labels.items(), strict=False):
        _curve(axes, table[table["quantity"] == quantity], "n", colour, label)
    log_scale(axes.yaxis)
    axes.set(xlabel="Samples", ylabel="Per unit of x")
    axes.legend()
    explain(figure, "Bands: ±2 Monte Carlo errors.")
    return figure
