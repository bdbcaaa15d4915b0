"""Dahl's Figure 1: the causal diagram."""

import pandas as pd
from matplotlib.figure import Figure

from ccbench.reports.figures.frame import panels

_PLACES = {"x": (0, 2), "y₁": (0, 1), "y₂": (1, 1), "y₃": (2, 1), "yₚ": (3.4, 1), "u₁": (1.7, 0)}
EDGES = [("x", "y₁"), *((gene, "u₁") for gene in _PLACES if gene.startswith("y"))]
_SPURIOUS = "#D55E00"


def draw_collider(table: pd.DataFrame) -> Figure:
    figure, [[axes]] = panels(1, 1, (6.2, 3))
    for name, place in _PLACES.items():
        axes.scatter(
            *place, s=1000, color="#D9D9D9" if name == "u₁" else "white", edgecolor="black", zorder=2
        )
        axes.text(*place, name, ha="center", va="center", size=13, zorder=3)
    gap = {"shrinkA": 17, "shrinkB": 17}
    for start, end in table.itertuples(index=False):
        axes.annotate(
            "", _PLACES[end], _PLACES[start], arrowprops={"arrowstyle": "-|>", "color": "black", **gap}
        )
        if end == "u₁" and start != "y₁":
            link = {
                "arrowstyle": "-",
                "color": _SPURIOUS,
                "linestyle": "--",
                "connectionstyle": "arc3,rad=-0.2",
            }
            axes.annotate("", _PLACES[start], _PLACES["x"], arrowprops=link | gap)
    axes.text(2.7, 1, "…", ha="center", va="center", size=15)
    axes.text(2.3, 2, "false associations, once\nu₁ is adjusted for", color=_SPURIOUS, va="center")
    for height, text in ((2, "tested variable"), (1, "genes"), (0, "top PC")):
        axes.text(-0.45, height, text, ha="right", va="center")
    axes.set(xlim=(-1.5, 3.9), ylim=(-0.35, 2.35))
    axes.set_axis_off()
    return figure
