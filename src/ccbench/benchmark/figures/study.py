"""The ISVA paper's figures of a study."""

import pandas as pd

from ccbench.benchmark.figures.made import Made
from ccbench.benchmark.specs.presentation import FigureSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import read_tsv
from ccbench.reports.figures import study as draw

_BOUND = "K by the random matrix bound: {centred} ({shuffled} after shuffling each sample's values)."
_RULES = "K = {permutation} for SVA (permutation), {residuals} for ISVA (random matrix bound)."


def components(spec: FigureSpec, layout: Layout) -> Made:
    associations = _read(spec, layout, "associations").query("method == 'PCA'")
    table = _read(spec, layout, "components").merge(associations)
    return Made(table, draw.components(table), _note(spec, layout, _BOUND))


def associations(spec: FigureSpec, layout: Layout) -> Made:
    table = _read(spec, layout, "associations").query("method != 'PCA'")
    return Made(table, draw.associations(table), _note(spec, layout, _RULES))


def chips(spec: FigureSpec, layout: Layout) -> Made:
    table = _read(spec, layout, "chips").query("method != 'PCA'")
    return Made(table, draw.chips(table), _note(spec, layout, _RULES))


def _read(spec: FigureSpec, layout: Layout, name: str) -> pd.DataFrame:
    return read_tsv(layout.study_table(spec.study, name))


def _note(spec: FigureSpec, layout: Layout, about_k: str) -> str:
    k = _read(spec, layout, "k")
    chosen = k.set_index(["rule", "data"])["k"]
    about_k = about_k.format(**chosen["rmt-published"], permutation=chosen["permutation", "residuals"])
    size = f"{k['samples'][0]:,} samples × {k['genes'][0]:,} features."
    return f"{'Simulated data. ' * spec.simulated}{size} {about_k}"
