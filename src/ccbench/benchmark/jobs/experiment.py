"""Gather one experiment's fits into its metrics and summary tables."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from ccbench.benchmark.specs.fits import ExperimentSpec, FitSpec
from ccbench.benchmark.store.columns import metrics_columns, summary_of
from ccbench.benchmark.store.fit_records import UNREADABLE, Records, load_records
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_parquet
from ccbench.benchmark.store.specs import from_json
from ccbench.errors import InputError
from ccbench.scoring.trial import METRICS
from ccbench.simulation.scenario import Scenario


def run(spec: ExperimentSpec, layout: Layout) -> None:
    fits, scores = [], []
    for key, numbers in spec.cells.items():
        records, job = _read(layout.fits(key))
        cells = [
            {"experiment": spec.name, "panel": spec.panels[number - 1], "cell": number}
            | {"background": block.cell.background.name}
            | asdict(Scenario(**block.cell.scenario))
            for block, number in zip(job.blocks, numbers, strict=True)
        ]
        methods = [
            {
                "method": label,
                "k": None if isinstance(k, str) else k,
                "k_rule": k if isinstance(k, str) else None,
            }
            for label, k in zip(spec.methods, spec.ks, strict=True)
        ]
        for (block, replicate, fit), record in records.items():
            own = dict(zip(("samples", "genes"), record.shape, strict=True))
            row = (
                cells[block]
                | methods[fit]
                | own
                | {"replicate": replicate + 1, "error": record.error or None}
            )
            fits.append(tuple(row.values()))
            scores.append(record.scores)
    thresholds, columns = job.scoring.thresholds, metrics_columns(spec.own_metrics)
    table = pd.DataFrame(fits, columns=list(row))
    table = table.loc[table.index.repeat(len(thresholds))].reset_index(drop=True)
    table["threshold"] = thresholds * len(fits)
    table[[*METRICS, *spec.own_metrics]] = np.concatenate(scores)
    table = table[list(columns)].astype(columns)
    write_parquet(table, layout.experiment_table(spec.name, "metrics"))
    write_parquet(summary_of(table), layout.experiment_table(spec.name, "summary"))


def _read(path: Path) -> tuple[Records, FitSpec]:
    try:
        records, spec = load_records(path)
    except UNREADABLE:
        path.unlink(missing_ok=True)
        raise InputError(f"{path} was damaged, and has been removed; run again to make it anew") from None
    return records, from_json(FitSpec, spec)
