"""The ISVA paper's real-data analyses, on one study."""

from ccbench.benchmark.specs.real import StudySpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import write_tsv
from ccbench.benchmark.studies.calls import calls_table
from ccbench.benchmark.studies.factors import factor_tables
from ccbench.benchmark.studies.inputs import load_study
from ccbench.errors import InputError
from ccbench.simulation.seeds import seed_from


def run(spec: StudySpec, layout: Layout) -> None:
    seed = seed_from(spec.seed, spec.name)
    try:
        inputs = load_study(spec)
        tables = factor_tables(inputs.prepared, seed) | {"enrichment": calls_table(inputs, spec, seed)}
    except InputError as error:
        raise InputError(f"study {spec.name}: {error}") from None
    for name, table in tables.items():
        write_tsv(table, layout.study_table(spec.name, name))
