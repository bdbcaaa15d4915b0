"""The figure of the real tasks."""

import pandas as pd

from ccbench.benchmark.figures.made import Made
from ccbench.benchmark.specs.presentation import FigureSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.reports.figures import scoreboard as draw


def scoreboard(_spec: FigureSpec, layout: Layout) -> Made:
    table = pd.read_table(
        layout.scoreboard,
        dtype={"task": str, "method": str},
        keep_default_na=False,
        na_values="",
    )
    draws = (table["draws"] + table["failed"]).groupby(table["task"], sort=False).max()
    note = f"Means over {draws.max()} draws of samples for {', '.join(draws.index[draws > 1])}."
    return Made(table, draw.scoreboard(table), note if draws.max() > 1 else "")
