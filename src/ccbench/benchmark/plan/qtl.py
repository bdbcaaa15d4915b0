"""The job of the QTL experiment."""

from ccbench.benchmark.plan.backgrounds import plan_background
from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.plan.resources import Resources, fit_resources, matrix_megabytes
from ccbench.benchmark.specs.qtl import QtlSpec, scores_file
from ccbench.benchmark.store.fingerprint import method_fingerprint
from ccbench.errors import InputError
from ccbench.simulation.qtl_study import WINDOWS


def plan_qtl(jobs: JobList) -> None:
    config, asked = jobs.config, jobs.config.qtl_scan
    for entry in asked.methods:
        if entry.about.supervised or not (entry.about.two_step and entry.about.gives_factors):
            raise InputError(f"qtl_scan.methods: {entry.id} gives no factors without a tested variable")
    background, files, shape = plan_background(jobs, config.background)
    samples, genes = min(config.samples, shape[0]), min(config.genes, shape[1])
    calls = [
        entry.call(k) for entry in asked.methods for k in (asked.k if entry.follows_grid_k else asked.k[:1])
    ]
    code = [method_fingerprint(entry.method) for entry in asked.methods]
    spec = QtlSpec(config.seed, background, config.samples, config.genes, asked.replicates, calls, code)
    minutes = fit_resources(samples, genes, 2 * len(WINDOWS) * asked.replicates, calls).minutes
    resources = Resources(matrix_megabytes(samples, genes, copies=20) + genes // 10, minutes)
    jobs.add("qtl", "qtl", spec, files, [scores_file(jobs.layout)], resources, "Scanning for planted QTLs")
