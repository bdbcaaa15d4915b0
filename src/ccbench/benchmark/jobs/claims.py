"""Write `claims.tsv`."""

from functools import lru_cache

import pandas as pd

from ccbench.benchmark.claims import dahl, isva
from ccbench.benchmark.claims.papers import PAPER_RUNS
from ccbench.benchmark.claims.study_scores import study_scores
from ccbench.benchmark.claims.verdicts import judge
from ccbench.benchmark.specs.presentation import ClaimsSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_tsv
from ccbench.scoring.summaries import with_derived_metrics


def run(spec: ClaimsSpec, layout: Layout) -> None:
    @lru_cache(maxsize=4)
    def results(name: str, threshold: str) -> pd.DataFrame | None:
        if name == "theory" and spec.theory:
            scores = pd.read_parquet(layout.theory_table("scores")).rename(columns={"quantity": "method"})
            return PAPER_RUNS[name].own_rows(scores)
        if name == "studies" and spec.studies:
            real = [study for study, simulated in spec.studies.items() if not simulated] or spec.studies
            return pd.concat(study_scores(study, layout).assign(replicate=study) for study in real)
        if name not in spec.experiments or spec.experiments[name].fit_k != PAPER_RUNS[name].fit_k:
            return None
        rows = pd.read_parquet(
            layout.experiment_table(name, "metrics"), filters=[("threshold", "==", threshold)]
        )
        rows = rows[rows["error"].isna() & ~rows["method"].isin(spec.experiments[name].impostors)]
        return with_derived_metrics(PAPER_RUNS[name].own_rows(rows))

    table = pd.DataFrame([judge(claim, results) for claim in (*dahl.CLAIMS, *isva.CLAIMS)])
    write_tsv(table.astype(dict.fromkeys(("samples", "genes", "replicates"), "Int64")), layout.claims)
