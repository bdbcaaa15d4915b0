"""The rows that a figure of experiments shows, and the note under it."""

import pandas as pd

from ccbench.benchmark.claims.papers import PAPER_RUNS
from ccbench.benchmark.specs.presentation import FigureSpec, Shown
from ccbench.benchmark.store.layout import Layout
from ccbench.reports.figures.labels import setting_label


def read(shown: Shown, layout: Layout, table: str, threshold: str) -> pd.DataFrame:
    filters = [("threshold", "==", threshold), ("method", "in", [style.id for style in shown.methods])]
    return pd.read_parquet(layout.experiment_table(shown.experiment, table), filters=filters)


def at_each_k(rows: pd.DataFrame, shown: Shown) -> pd.DataFrame:
    """Give each row a `k_shown` from the grid. A method that ignores the grid's K belongs at each value."""
    follows = rows["method"].isin(shown.follow_k)
    parts = []
    for k in shown.ks:
        matches = (rows["k_rule" if isinstance(k, str) else "k"] == k).fillna(False)
        parts.append(rows[matches | ~follows].assign(k_shown=str(k)))
    return pd.concat(parts).sort_values("cell", kind="stable").reset_index(drop=True)


def settings(rows: pd.DataFrame, keys: list[str]) -> list[str]:
    """Name each row's panel and its values of `keys`."""
    columns = [rows["k_shown" if key == "k" else key] for key in keys]
    return [
        ", ".join(filter(None, [panel, *map(setting_label, keys, values, strict=True)]))
        for panel, *values in zip(rows["panel"], *columns, strict=True)
    ]


def note(spec: FigureSpec, layout: Layout) -> str:
    rows = pd.concat(read(shown, layout, "summary", spec.threshold) for shown in spec.shown)
    run = rows.assign(replicates=rows["replicates"] + rows["failed"])
    text = size_note(run, [shown.experiment for shown in spec.shown])
    failed = rows.groupby("method")["failed"].sum()
    counts = ", ".join(f"{name} {count}" for name, count in failed[failed > 0].items())
    return f"{text} Failed fits, left out of the error rates: {counts}." if counts else text


def size_note(rows: pd.DataFrame, experiments: list[str]) -> str:
    """Say what was run, and say so if the paper ran more."""
    counts = rows.groupby(["samples", "genes"], sort=False).size().sort_values(ascending=False, kind="stable")
    sizes = ", ".join(f"{samples:,} × {genes:,}" for samples, genes in counts.index[:6])
    fewest, most = rows["replicates"].min(), rows["replicates"].max()
    replicates = (
        f"{fewest} replicate{'s' * int(fewest > 1)}" if fewest == most else f"{fewest} to {most} replicates"
    )
    text = f"Background: {', '.join(rows['background'].unique())}. Samples × genes: {sizes}. {replicates}."
    papers = [PAPER_RUNS[name] for name in experiments if name in PAPER_RUNS]
    if paper := max(papers, key=lambda run: run.samples * run.genes, default=None):
        largest = max(samples * genes for samples, genes in counts.index)
        size = [f"{paper.samples} × {paper.genes:,}"] if largest < 0.98 * paper.samples * paper.genes else []
        count = [f"{paper.replicates:,} replicates"] if fewest < (paper.replicates or 0) else []
        if size or count:
            text += f" A reduced run: the paper has {', '.join(size + count)}."
    return text
