"""A job for each of the config's studies."""

from pathlib import Path

from ccbench.benchmark.config.studies import StudyEntry
from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.real.data_plan import data_resources, own_files, plan_data
from ccbench.benchmark.real.plan import planned_fits, real_methods
from ccbench.benchmark.real.sources import WITH_SYMBOLS
from ccbench.benchmark.specs.real import GeneSets, StudySpec
from ccbench.benchmark.store.layout import STUDY_TABLES
from ccbench.benchmark.studies.paper import FACTOR_CALLS, OURS, PAPER_CALLS
from ccbench.methods.call import Call
from ccbench.simulation.seeds import digest


def plan_studies(jobs: JobList) -> None:
    for study in jobs.config.studies:
        data, probe_map, inputs = plan_data(jobs, study, study.probe_map)
        sets = GeneSets(
            Path(study.gene_sets) if study.gene_sets else None,
            probe_map if study.probe_map or study.data in WITH_SYMBOLS else None,
            study.symbol_column, study.expected_sets, study.confounding_sets,
        )  # fmt: skip
        calls = _calls(jobs, study)
        code = [fit.code for fit in planned_fits(FACTOR_CALLS).values()]
        contents = digest(code, own_files(study, study.gene_sets, study.probe_map))
        spec = StudySpec(
            study.name, jobs.config.seed, None if study.simulated else data, sets,
            study.direction, study.q, planned_fits(calls), contents,
        )  # fmt: skip
        outputs = [jobs.layout.study_table(study.name, table) for table in STUDY_TABLES]
        resources = data_resources(study, [*calls, *FACTOR_CALLS])
        jobs.add("study", study.name, spec, inputs, outputs, resources, f"Analysing study {study.name}")


def _calls(jobs: JobList, study: StudyEntry) -> list[Call]:
    entries = real_methods(study.methods or jobs.config.plugins, *(call.name for call in PAPER_CALLS))
    return [*PAPER_CALLS, *([] if study.methods else OURS), *(entry.call() for entry in entries)]
