"""The figure of the audit report."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ccbench.methods.registry import lookup
from ccbench.reports.figures.own_data.canvas import as_png, shortened
from ccbench.reports.figures.style import REFERENCE_LINE
from ccbench.scoring.calibrated import LIMIT, NOMINAL

_LOWEST = 0.1  # times nominal; a log axis has no place for 0


@as_png
def scores(table: pd.DataFrame, resembled: str) -> Figure:
    """False positive rate and power, with a band for each scenario and a mark for each method."""
    scenarios, methods = list(table["scenario"].unique()), list(table["method"].unique())
    figure = Figure(figsize=(9, 1.3 + len(scenarios) * max(0.3, 0.09 * len(methods))))
    errors, power = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    for position, name in enumerate(methods):
        cells, method = table[table["method"] == name], lookup(name)
        heights = cells["scenario"].map(scenarios.index) + 0.8 * ((position + 0.5) / len(methods) - 0.5)
        low, mean, high = (np.maximum(cells[c] / NOMINAL, _LOWEST) for c in ("fpr_lower", "fpr", "fpr_upper"))
        bounded = cells["fpr_upper"] < 1
        errors.hlines(heights[bounded], low[bounded], high[bounded], color=method.colour, linewidth=1)
        errors.plot(mean, heights, method.marker, color=method.colour, label=shortened(Path(name).name))
        power.plot(cells["tpr"], heights, method.marker, color=method.colour)
    for band in range(0, len(scenarios), 2):
        for panel in (errors, power):
            panel.axhspan(band - 0.5, band + 0.5, color="#F3F3F3", zorder=0, linewidth=0)
    errors.axvline(1, **REFERENCE_LINE)
    errors.axvline(LIMIT, **REFERENCE_LINE | {"linestyle": "--"})
    errors.set(xscale="log", xlim=(0.85 * _LOWEST, 1.1 / NOMINAL), ylim=(len(scenarios) - 0.5, -0.5))
    errors.set_xticks(
        [_LOWEST, 0.3, 1, LIMIT, 3, 10, 30, 100], [f"≤{_LOWEST}", 0.3, 1, LIMIT, 3, 10, 30, 100]
    )
    errors.minorticks_off()
    errors.set_yticks(
        range(len(scenarios)), [name + "\n(like your data)" * (name == resembled) for name in scenarios]
    )
    errors.set(title="False positives", xlabel=f"false positive rate ÷ {NOMINAL}")
    power.set(title="Power", xlabel="share of true effects found", xlim=(-0.03, 1.03))
    power.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=min(len(methods), 6))
    return figure
