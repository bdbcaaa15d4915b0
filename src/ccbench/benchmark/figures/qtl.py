"""The figure of the QTL experiment."""

from ccbench.benchmark.figures.made import Made
from ccbench.benchmark.figures.rows import size_note
from ccbench.benchmark.specs.presentation import FigureSpec
from ccbench.benchmark.specs.qtl import LEVEL, SCAN, SCORES, scores_file
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import read_tsv
from ccbench.reports.figures.qtl import across_k
from ccbench.scoring.summaries import summarise


def scores(_spec: FigureSpec, layout: Layout) -> Made:
    rows = read_tsv(scores_file(layout)).astype({"method": str})
    table = summarise(rows, ["windows", "method", "k"], SCORES)
    note = size_note(rows.assign(replicates=rows["replicate"].max()), ["qtl-scan"])
    return Made(table, across_k(table, SCAN, LEVEL), note)
