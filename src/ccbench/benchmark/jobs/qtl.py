"""Score the scan, and factors across K, on planted cis effects and a planted hotspot."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ccbench.benchmark.jobs.trials import background_source
from ccbench.benchmark.specs.qtl import LEVEL, SCAN, SCORES, QtlSpec, scores_file
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_tsv
from ccbench.errors import InputError
from ccbench.methods.call import Call
from ccbench.methods.fitting import estimate_factors
from ccbench.methods.qtl.markers import Markers
from ccbench.methods.qtl.pairs import scan_pairs
from ccbench.methods.qtl.readings import Specific, Total
from ccbench.simulation.backgrounds import draw_background
from ccbench.simulation.qtl_study import WINDOWS, QtlStudy, plant_qtls
from ccbench.simulation.seeds import generator
from ccbench.stats.linalg import Array
from ccbench.study import Study

_MOST_MARKERS = 1000  # that are tested; the others still act on their genes


def run(spec: QtlSpec, layout: Layout) -> None:
    source, rows = background_source(spec.background, layout), []
    for replicate, windows in product(range(1, spec.replicates + 1), WINDOWS):
        rng = generator(spec.seed, "qtl-scan", replicate)
        background = draw_background(source, spec.samples, spec.genes, rng)
        data = plant_qtls(background, windows, _MOST_MARKERS, rng)
        about = {"windows": windows, "replicate": replicate, "background": spec.background.name}
        about |= dict(zip(("samples", "genes"), background.shape, strict=True))
        rows += [about | row for row in _scored(data, spec)]
    write_tsv(pd.DataFrame(rows), scores_file(layout))


def _scored(data: QtlStudy, spec: QtlSpec) -> Iterator[dict[str, Any]]:
    study, markers = Study(data.expression), Markers.of(data.dosages)
    for call in [None, *spec.calls]:
        row = {"method": call.label if call else SCAN, "k": call.k if call else None}
        called = np.zeros_like(data.affected)
        try:
            called[_pairs(study, markers, call, spec.seed)] = True
        except InputError as error:
            yield row | dict.fromkeys(SCORES) | {"error": str(error)}
        else:
            yield row | dict(zip(SCORES, _scores(called, data), strict=True)) | {"error": None}


def _pairs(study: Study, markers: Markers, call: Call | None, seed: int) -> tuple[Array, Array]:
    """The markers and genes that pass: in the scan, or given the factors of `call`."""
    if call is None:
        pairs = scan_pairs(study, Specific(study), markers, LEVEL).pairs
        return pairs.marker, pairs.gene
    if call.k:
        study = Study(
            study.matrix, None, estimate_factors(study, call.method, call.k, seed, call.options).values
        )
    block = markers.block(study.basis, np.arange(markers.count))
    rows, genes = np.divmod(Total(study).passing(block, LEVEL), study.n_genes)
    return block.indices[rows], genes


def _scores(called: Array, data: QtlStudy) -> list[float]:
    """Powers, then false positive rates as multiples of the level."""
    null, hotspot = ~data.affected, called[-1]
    neighbours = data.near & null & data.affected.any(axis=1, keepdims=True)
    rates = called[null & ~data.near].mean(), hotspot[null[-1]].mean(), called[neighbours].mean()
    powers = called[data.affected & data.near].mean(), hotspot[data.affected[-1]].mean()
    return [*powers, *(rate / LEVEL for rate in rates)]
