"""The columns of `metrics.parquet` and `summary.parquet`. docs/outputs.md describes them."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from ccbench.scoring.summaries import summarise
from ccbench.scoring.trial import METRICS
from ccbench.simulation.scenario import Scenario

_TYPES = {int: "int64", float: "float64", bool: "bool", str: "string"}
SCENARIO_COLUMNS = {name: _TYPES[type(value)] for name, value in asdict(Scenario(6, 20)).items()}
CELL_COLUMNS = {
    "experiment": "string",
    "panel": "string",
    "cell": "int64",
    "background": "string",
} | SCENARIO_COLUMNS
FIT_COLUMNS = {"method": "string", "k": "float64", "k_rule": "string", "threshold": "string"}


def metrics_columns(own_metrics: Sequence[str] = ()) -> dict[str, str]:
    metrics = dict.fromkeys([*METRICS, *own_metrics], "float64")
    return CELL_COLUMNS | {"replicate": "int64"} | FIT_COLUMNS | metrics | {"error": "string"}


def empty_metrics(own_metrics: Sequence[str] = ()) -> pd.DataFrame:
    columns = metrics_columns(own_metrics)
    return pd.DataFrame(columns=list(columns)).astype(columns)


def summary_of(metrics: pd.DataFrame) -> pd.DataFrame:
    by = [*CELL_COLUMNS, *FIT_COLUMNS]
    # Ties can leave a real background's subsample a few genes short, differently in each replicate.
    whole = metrics.assign(genes=metrics.groupby("cell")["genes"].transform("max"))
    return summarise(whole, by, list(metrics.columns.drop([*by, "replicate", "error"])))
