"""The figure of the scan's report."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from ccbench.reports.figures.own_data.canvas import EVIDENCE_COLOURS, as_png, shortened
from ccbench.stats.linalg import Array

_MOST_POINTS = 200_000
_LEAST_LABELLED = 0.015  # share of the genome


@as_png
def marker_gene_map(
    pairs: pd.DataFrame,
    indices: tuple[Array, Array],
    markers: pd.DataFrame,
    genes: pd.DataFrame,
    peaks: Sequence[object],
) -> Figure:
    """Each pair at its marker's and gene's places, under each marker's number of genes.

    `markers` and `genes` have `chr` and `start`, or no columns. `indices` are each pair's rows in them.
    """
    figure = Figure(figsize=(8.5, 9))
    counts, grid = figure.subplots(2, 1, sharex=True, height_ratios=[1, 4])
    across = _lay_out(grid.xaxis, markers, "marker")[indices[0]]
    up = _lay_out(grid.yaxis, genes, "gene")[indices[1]]
    strongest = (pairs["p"].rank(method="first") <= _MOST_POINTS).to_numpy()
    size = float(np.clip(150 / max(len(pairs), 1) ** 0.5, 1.2, 4))
    for evidence, colour in EVIDENCE_COLOURS.items():
        shown = strongest & (pairs["evidence"] == evidence).to_numpy()
        grid.plot(across[shown], up[shown], "o", ms=size, mew=0, color=colour, label=evidence)
    by_marker = pairs.assign(x=across, shared=pairs["evidence"] == "shared").groupby(indices[0])
    bars = by_marker.agg(
        marker=("marker", "first"), x=("x", "first"), n=("p", "size"), shared=("shared", "sum")
    )
    bars = bars.dropna().nlargest(_MOST_POINTS // 10, "n")
    counts.vlines(bars["x"], 0, bars["n"], color=EVIDENCE_COLOURS["shared"], linewidth=0.8)
    counts.vlines(bars["x"], 0, bars["n"] - bars["shared"], color=EVIDENCE_COLOURS["specific"], linewidth=0.8)
    labelled = bars[bars["marker"].isin(peaks)].sort_values("x")
    for order, bar in enumerate(labelled.itertuples()):
        side = "right" if order < len(labelled) / 2 else "left"
        counts.annotate(f" {shortened(bar.marker)} ", (bar.x, bar.n), ha=side, va="bottom", fontsize=8)
    counts.set(ylabel="genes per marker", ylim=(0, 1.15 * max(bars["n"].to_numpy().max(initial=0), 5)))
    counts.tick_params(axis="x", which="both", length=0)
    figure.legend(loc="outside lower center", ncols=2, markerscale=6 / size)
    return figure


def _lay_out(axis: Axis, places: pd.DataFrame, noun: str) -> Array:
    """Put the chromosomes end to end along an axis, and return each row's coordinate."""
    if "chr" not in places:
        axis.set_label_text(f"{noun}, in the input's order")
        coordinates, ends = np.arange(1.0, len(places) + 1), np.array([len(places) + 1])
    else:
        spans = places.groupby("chr")["start"].agg(["min", "max"])
        spans = spans.loc[sorted(spans.index, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))]
        lengths = spans["max"] - spans["min"] + 1
        ends = lengths.cumsum().to_numpy()
        coordinates = (places["start"] + places["chr"].map(ends - spans["max"])).to_numpy()
        wide = lengths >= _LEAST_LABELLED * ends[-1]
        axis.set_ticks((ends - lengths / 2)[wide], [shortened(name, 8) for name in spans.index[wide]])
        axis.set_ticks(ends[wide], minor=True)
        axis.set_tick_params(which="both", length=0)
        axis.grid(which="minor")
        axis.set_label_text(f"{noun}'s position, by chromosome")
    axis.axes.set(**{f"{axis.axis_name}lim": (-0.005 * ends[-1], 1.005 * ends[-1])})  # type: ignore[attr-defined]
    return coordinates
