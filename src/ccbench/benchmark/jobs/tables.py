"""Join the experiments' tables into `metrics.parquet` and `summary.parquet`."""

from ccbench.benchmark.specs.fits import TablesSpec
from ccbench.benchmark.store.columns import empty_metrics, summary_of
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import merge_parquet


def run(spec: TablesSpec, layout: Layout) -> None:
    metrics = empty_metrics(spec.own_metrics)
    for name, empty, path in (
        ("metrics", metrics, layout.metrics),
        ("summary", summary_of(metrics), layout.summary),
    ):
        parts = [layout.experiment_table(experiment, name) for experiment in spec.experiments]
        merge_parquet(parts, empty, path, spec.config)
