"""Test every marker against every gene."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import Progress

from ccbench.analysis.scanning.loci import hotspot_table, no_markers, structure_warnings, untestable
from ccbench.analysis.scanning.options import ScanOptions
from ccbench.analysis.scanning.result import Scan
from ccbench.data.genotypes import prepare_with_genotypes
from ccbench.data.inputs import files_among
from ccbench.data.positions import find_positions
from ccbench.errors import InputError
from ccbench.io.limits import available_memory
from ccbench.methods.qtl.cis import Best, best_markers
from ccbench.methods.qtl.hotspots import peaks_of
from ccbench.methods.qtl.pairs import Pairs, scan_pairs
from ccbench.methods.qtl.precision import precision
from ccbench.methods.qtl.readings import Specific
from ccbench.options import takes
from ccbench.stats.qvalue import qvalues

_BYTES_PER_PAIR = 400  # the table, its copies on the way, and the file


@takes(ScanOptions)
def scan(
    expression: Any, genotypes: Any, covariates: Any = None, positions: Any = None, *, asked: ScanOptions
) -> Scan:
    """Map QTLs with no number of factors to choose, keeping trans hotspots.

    `genotypes` is a table of dosages with a row per marker, or the path of PLINK files; with an array for
    `expression` it is a samples x markers array. `positions` is a table of genes, markers or both.

    >>> import numpy as np
    >>> from ccbench import scan
    >>> rng = np.random.default_rng(0)
    >>> dosages, values = rng.binomial(2, 0.3, size=(100, 20)), rng.normal(size=(100, 300))
    >>> values[:, 7] += 2 * dosages[:, 3]
    >>> scan(values, dosages, threshold=1e-8).pairs[["marker", "gene", "evidence"]].values.tolist()
    [[3, 7, 'specific']]
    """
    if asked.controls is not None:
        raise InputError("scan uses no control genes")
    prepared, typed = prepare_with_genotypes(
        expression, covariates, genotypes, asked.design, asked.maf, asked.no_call
    )
    study, markers, genes = prepared.study, typed.markers, prepared.genes[prepared.kept]
    annotation = prepared.annotation[prepared.kept].set_axis(genes), typed.annotation.set_axis(typed.ids)
    places, notes = find_positions(positions, *annotation, asked.window)

    with Progress(console=Console(stderr=True), disable=not asked.progress) as bar:
        task = bar.add_task("Scanning", total=markers.count)
        specific, most = Specific(study), available_memory() // _BYTES_PER_PAIR
        found = scan_pairs(study, specific, markers, asked.threshold, most, partial(bar.advance, task))
        bar.update(task, completed=markers.count)
        if not found.tested.size:
            raise no_markers(typed)
        cis = None
        if places is not None:
            windows = places.windows(found.tested)
            task = bar.add_task("Best cis markers", total=int(np.sum(windows.last > windows.first)))
            best = best_markers(study, specific, markers, windows, asked.seed, partial(bar.advance, task))
            cis = _cis_table(best, genes, typed.ids)

    if lost := markers.count - found.tested.size:
        notes.append(f"{lost:,} markers were left out: {untestable(typed)}.")
    pairs = found.pairs
    table = _pair_table(pairs, genes, typed.ids, asked.threshold)
    if places is not None:
        table["location"] = places.labels(pairs.marker, pairs.gene)
    hotspots = hotspot_table(typed, found.hotspots, peaks_of(study, markers, found.hotspots))
    settings = {name: getattr(asked, name) for name in ("threshold", "maf", "window", "seed")}
    settings |= {"markers": found.tested.size, "tests": found.tested.size * study.n_genes}
    return Scan(
        table=table, hotspots=hotspots, cis=cis, positions=places, indices=(pairs.marker, pairs.gene),
        n_markers=markers.count, notes=(*prepared.notes, *notes),
        warnings=(*prepared.warnings, *structure_warnings(hotspots)),
        settings=settings | {"ridge": precision(study).ridge},
        prepared=replace(prepared, inputs=(*prepared.inputs, *files_among(positions))),
    )  # fmt: skip


def _pair_table(pairs: Pairs, genes: pd.Index, markers: pd.Index, threshold: float) -> pd.DataFrame:
    table = pd.DataFrame(pairs._asdict() | {"marker": markers[pairs.marker], "gene": genes[pairs.gene]})
    labels = np.array(["shared", "specific"], dtype=object)
    table.insert(5, "evidence", labels[(pairs.specific_p <= threshold).astype(np.intp)])
    return table


def _cis_table(best: Best, genes: pd.Index, markers: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(
        best._asdict() | {"gene": genes[best.gene], "marker": markers[best.marker]}, best.gene
    )
    return table.assign(q=qvalues(best.gene_p)).sort_index().reset_index(drop=True)
