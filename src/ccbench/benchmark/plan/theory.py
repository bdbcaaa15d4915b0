"""The job that measures the bias theory."""

from ccbench.benchmark.plan.backgrounds import plan_background
from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.plan.resources import Resources, fit_resources, matrix_megabytes
from ccbench.benchmark.specs.theory import TheorySpec
from ccbench.benchmark.store.layout import THEORY_TABLES


def plan_theory(jobs: JobList) -> None:
    config = jobs.config
    background, files, shape = plan_background(jobs, config.background)
    samples, genes = min(config.samples, shape[0]), min(config.genes, shape[1])
    spec = TheorySpec(config.seed, background, config.samples, config.genes, **config.theory.model_dump())
    minutes = fit_resources(samples, genes, config.theory.replicates * config.theory.draws * 10, []).minutes
    resources = Resources(matrix_megabytes(samples, genes, copies=12), minutes)
    outputs = [jobs.layout.theory_table(table) for table in THEORY_TABLES]
    jobs.add(
        "theory",
        "theory",
        spec,
        files,
        outputs,
        resources,
        "Measuring the bias theory",
    )
