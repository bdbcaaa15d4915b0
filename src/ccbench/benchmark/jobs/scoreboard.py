"""Gather the tasks' draws, and write their means."""

import pandas as pd

from ccbench.benchmark.specs.real import ScoreboardSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_tsv
from ccbench.scoring.summaries import summarise

_WITH_ERRORS = ["true_calls", "false_calls", "auc", "calls", "any_call", "total_leads"]
_SIZES = ["true_genes", "null_genes", "samples"]


def run(spec: ScoreboardSpec, _layout: Layout) -> None:
    draws = pd.concat(map(pd.read_parquet, spec.tasks), ignore_index=True)
    write_tsv(draws, spec.draws)
    write_tsv(scoreboard(draws), spec.scoreboard)


def scoreboard(draws: pd.DataFrame) -> pd.DataFrame:
    """A row per task and method. Failed fits are left out of the means; `error` is the first reason."""
    by = ["task", "method"]
    table = summarise(draws, by, _WITH_ERRORS).rename(columns={"replicates": "draws"}).set_index(by)
    fitted = draws[draws["error"].isna()].groupby(by)
    table["median_false_calls"] = fitted["false_calls"].median()
    table[_SIZES] = fitted[_SIZES].mean()
    table["error"] = draws.groupby(by)["error"].first()
    first = [*_WITH_ERRORS, "median_false_calls", *(f"{name}_se" for name in _WITH_ERRORS), *_SIZES]
    return table[[*first, "draws", "failed", "error"]].reset_index()
