"""The figures of the bias theory."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from ccbench.benchmark.figures.made import Made
from ccbench.benchmark.figures.rows import size_note
from ccbench.benchmark.specs.presentation import FigureSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.reports.figures import theory as draw
from ccbench.reports.figures.collider import EDGES, draw_collider


def _note(layout: Layout) -> str:
    scores = pd.read_parquet(layout.theory_table("scores"))
    return size_note(scores.assign(replicates=scores["replicate"].max()), ["theory"])


def _of_means(
    drawing: Callable[[pd.DataFrame], Figure], name: str, values: list[str], keys: list[str]
) -> Callable[[FigureSpec, Layout], Made]:
    def make(_spec: FigureSpec, layout: Layout) -> Made:
        groups = pd.read_parquet(layout.theory_table(name)).groupby(keys)[values]
        table = groups.mean().join(groups.sem().add_suffix("_se")).reset_index()
        return Made(table, drawing(table), _note(layout))

    return make


spectrum = _of_means(draw.spectrum, "spectrum", ["share", "cumulative"], ["pc"])
weights = _of_means(draw.weights, "weights", ["weight"], ["share", "pc"])
ratios = _of_means(draw.ratios, "ratios", ["share"], ["k", "ratio"])
extension = _of_means(draw.extension, "scores", ["value"], ["quantity", "equation", "effect", "k"])
persistence = _of_means(draw.persistence, "scores", ["value"], ["quantity", "n"])


def collider(_spec: FigureSpec, _layout: Layout) -> Made:
    table = pd.DataFrame(EDGES, columns=["from", "to"])
    return Made(table, draw_collider(table))


def errors(_spec: FigureSpec, layout: Layout) -> Made:
    keys, scores = ["equation", "effect"], pd.read_parquet(layout.theory_table("scores"))
    agreement = scores[scores["k"] == 1].pivot_table("value", keys, "quantity").reset_index()
    points = pd.read_parquet(layout.theory_table("errors"), columns=[*keys, "predicted", "exact"])
    table = points.merge(agreement.astype({"equation": int}))
    return Made(table, draw.errors(table), _note(layout))
