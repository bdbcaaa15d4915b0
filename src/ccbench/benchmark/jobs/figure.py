"""Draw one figure, and save the table behind it."""

from ccbench.benchmark.figures import experiments, overviews, qtl, scoreboard, study, theory
from ccbench.benchmark.specs.presentation import FigureSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_tsv
from ccbench.reports.figures.frame import finish
from ccbench.reports.figures.style import house_style, save

_SOURCES = {
    module.__name__.rpartition(".")[2]: module
    for module in (experiments, overviews, qtl, scoreboard, study, theory)
}


def run(spec: FigureSpec, layout: Layout) -> None:
    with house_style():
        table, figure, note = getattr(_SOURCES[spec.source], spec.kind)(spec, layout)
        write_tsv(table, layout.figure(spec.name, "tsv"))
        finish(figure, spec.title, note)
        for suffix in spec.formats:
            save(figure, layout.figure(spec.name, suffix))
