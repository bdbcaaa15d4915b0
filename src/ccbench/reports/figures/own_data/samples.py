"""Figures of one study's samples."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ccbench.reports.figures.own_data.canvas import Canvas, shortened, styled
from ccbench.stats.linalg import Array

_LEVEL_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#666666", "#B8A800")
_MOST_NAMED_LEVELS = 16


def _levels(variable: pd.Series) -> dict[str, Array] | None:
    """A mask of the samples of each level; None for a number."""
    if not isinstance(variable.dtype, pd.CategoricalDtype):
        return None
    levels = variable.cat.remove_unused_categories().cat.categories
    return {str(level): (variable == level).to_numpy() for level in levels}


def _scatter(panel: Axes, across: Array, up: Array, by: pd.Series, key: bool) -> None:
    size = 22 if len(by) < 100 else 9
    if (levels := _levels(by)) is None:
        points = panel.scatter(across, up, size, by.to_numpy(), cmap="viridis", linewidths=0)
        if key:
            panel.figure.colorbar(points, label=shortened(by.name))
        return
    colours = np.resize(_LEVEL_COLOURS, len(levels))
    drawn = [
        panel.scatter(across[s], up[s], size, c, linewidths=0)
        for s, c in zip(levels.values(), colours, strict=True)
    ]
    if key and len(levels) <= len(_LEVEL_COLOURS):
        names = [f" {shortened(level)}" for level in levels]
        panel.legend(drawn, names, title=shortened(by.name), loc="upper left", bbox_to_anchor=(1, 1))


@styled
def pattern(score: pd.Series, variables: Sequence[pd.Series]) -> Figure:
    """Each sample's score against each variable, coloured by the first."""
    figure = Canvas(figsize=(1.2 + 3.9 * len(variables), 3))
    panels = figure.subplots(1, len(variables), sharey=True, squeeze=False)[0]
    for panel, variable in zip(panels, variables, strict=True):
        if (levels := _levels(variable)) is None:
            across = variable.to_numpy(float)
        else:
            across = np.select(list(levels.values()), range(len(levels)), np.nan)
            across += 0.4 * (np.arange(len(across)) * 0.618 % 1 - 0.5)  # evenly spread, so that dots show
            names = [shortened(level, 12) * (len(levels) <= _MOST_NAMED_LEVELS) for level in levels]
            panel.set_xticks(range(len(levels)), names, rotation=45 * (len(levels) > 4))
            panel.set_xlim(-0.6, len(levels) - 0.4)
        _scatter(panel, across, score.to_numpy(), variables[0], key=panel is panels[-1] and len(panels) > 1)
        panel.set_xlabel(shortened(variable.name))
    panels[0].set_ylabel("score on the pattern")
    return figure


@styled
def components(scores: Mapping[str, pd.DataFrame], x: pd.Series) -> Figure:
    """Each table has two columns of scores."""
    figure = Canvas(figsize=(9, 3.4))
    panels = figure.subplots(1, len(scores))
    for panel, (title, table) in zip(panels, scores.items(), strict=True):
        across, up = table.to_numpy().T
        _scatter(panel, across, up, x, key=panel is panels[-1])
        panel.set(title=title, xlabel=table.columns[0], ylabel=table.columns[1])
    return figure


@styled
def heatmap(values: pd.DataFrame, x: pd.Series) -> Figure:
    """Genes x samples, in standard deviations. Samples are ordered by x, and genes by their trend."""
    levels = _levels(x)
    place = x.to_numpy() if levels is None else x.cat.codes.to_numpy()
    scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    trend = scores.fillna(0).to_numpy() @ (place - place.mean())
    scores = scores.iloc[np.argsort(trend), np.argsort(place, kind="stable")]
    figure = Canvas(figsize=(9, 1.1 + 0.13 * max(len(scores), 8)))
    panel = figure.subplots(subplot_kw={"facecolor": "#999999"})
    image = panel.imshow(scores, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest")
    panel.set_yticks(range(len(scores)), [shortened(name) for name in scores.index], size=7)
    if levels is None:
        at = np.linspace(0, len(x) - 1, 5).round().astype(int)
        panel.set_xticks(at, [f"{value:.3g}" for value in np.sort(place)[at]])
    else:
        sizes = np.array([samples.sum() for samples in levels.values()])
        panel.set_xticks(sizes.cumsum() - (sizes + 1) / 2, [shortened(level, 16) for level in levels])
        panel.vlines(sizes.cumsum()[:-1] - 0.5, -0.5, len(scores) - 0.5, "black", linewidth=0.8)
    panel.set_xlabel(f"samples, by {shortened(x.name)}")
    figure.colorbar(image, label="standard deviations", aspect=max(len(scores), 12))
    return figure


@styled
def spectrum(shares: Array) -> Figure:
    figure = Canvas(figsize=(6, 2.4))
    panel = figure.subplots()
    panel.bar(np.arange(1, shares.size + 1), 100 * shares, color="#56789A")
    panel.set(xlabel="principal component", ylabel="% of variance", xlim=(0.3, shares.size + 0.7))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


@styled
def factor_map(associations: pd.DataFrame) -> Figure:
    """Adjusted R² of each factor on each of the sample sheet's columns."""
    grid = associations.pivot_table("adjusted_r2", "variable", "factor", sort=False).clip(lower=0)
    figure = Canvas(figsize=(2.8 + 0.42 * grid.shape[1], 1.1 + 0.28 * max(len(grid), 3)))
    panel = figure.subplots()
    image = panel.imshow(grid, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(grid.to_numpy() >= 0.1).tolist():
        value = grid.iat[row, column]
        colour = "white" if value > 0.55 else "black"
        panel.text(
            column, row, f"{value:.2f}", ha="center", va="center", size=7.5, color=colour, in_layout=False
        )
    panel.set_xticks(
        range(grid.shape[1]), list(grid.columns), rotation=45, ha="right", rotation_mode="anchor"
    )
    panel.set_yticks(range(len(grid)), [shortened(name) for name in grid.index])
    figure.colorbar(image, label="adjusted R²", ticks=[0, 0.5, 1])
    return figure
