"""Write one simulated dataset, in the form that `ccbench associate` reads."""

import pandas as pd

from ccbench.benchmark.jobs.trials import background_source, dataset, own_functions
from ccbench.benchmark.specs.fits import DatasetSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_tsv


def run(spec: DatasetSpec, layout: Layout) -> None:
    source = background_source(spec.cell.background, layout)
    data = dataset(spec.cell, source, spec.replicate, own_functions(spec.cell)[0])
    samples = pd.Index([f"sample{i + 1}" for i in range(len(data.x))], name="sample")
    genes = pd.Index([f"gene{i + 1}" for i in range(data.truth.effect.size)], name="gene")
    confounders = {f"confounder{i + 1}": values for i, values in enumerate(data.truth.confounders.T)}
    known = () if data.covariates is None else data.covariates.T
    covariates = {f"covariate{i + 1}": values for i, values in enumerate(known)}
    tables = {
        "expression": pd.DataFrame(
            (data.expression if data.counts is None else data.counts).T, genes, samples
        ),
        "samples": pd.DataFrame({"x": data.x, **covariates, **confounders}, samples),
        "truth": pd.DataFrame({"effect": data.truth.effect, "control": data.controls}, genes),
    }
    for name, table in tables.items():
        write_tsv(table.reset_index(), layout.dataset_table(spec.name, name))
