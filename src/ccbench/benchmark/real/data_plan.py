"""The jobs that supply real data. They run on the submitting host: compute nodes often have no internet."""

from pathlib import Path

from ccbench.benchmark.config.data import DataEntry
from ccbench.benchmark.plan.job_list import Job, JobList
from ccbench.benchmark.plan.resources import Resources, fit_resources, matrix_megabytes
from ccbench.benchmark.real.sources import SOURCES, WITH_GENOTYPES
from ccbench.benchmark.specs.real import Data, PublicSpec
from ccbench.benchmark.store.fingerprint import file_fingerprint
from ccbench.methods.call import Call

_USUAL_GENES = 20_000


def plan_public(jobs: JobList, name: str) -> Job:
    """Its outputs are the matrix, the sample sheet and the table of genes, then any genotypes.

    The downloads are no outputs, so that Snakemake never deletes them or writes beside them.
    """
    if name not in jobs.of_kind("public"):
        folder = jobs.layout.outdir / "data" / name
        files = [
            "expression.tsv.gz",
            "samples.tsv",
            "genes.tsv",
            *["genotypes.tsv.gz"] * (name in WITH_GENOTYPES),
        ]
        outputs = [folder / file for file in files]
        jobs.add("public", name, PublicSpec(name, folder), [], outputs, message=f"Fetching {name}")
    return jobs.of_kind("public")[name]


def plan_data(jobs: JobList, entry: DataEntry, genes: str | None) -> tuple[Data, Path | None, list[str]]:
    """An entry's data and its table of genes; and the files that its job must wait for."""
    public = plan_public(jobs, entry.data).outputs if entry.data else []
    matrix, samples, table, *_ = public or ("", "", "")
    data = Data(Path(entry.matrix or matrix), Path(entry.samples or samples), entry.design)
    return data, Path(genes or table) if genes or table else None, public


def own_files(entry: DataEntry, *more: str | Path | None) -> dict[str, str]:
    """The fingerprint of each file that the user supplies."""
    files = (entry.matrix, entry.samples, entry.controls, *more)
    return {str(file): file_fingerprint(Path(file)) for file in files if file}


def data_resources(entry: DataEntry, calls: list[Call], draws: int = 1) -> Resources:
    """A user's matrix is not read for this: its file's size suggests the number of its values."""
    if entry.matrix:
        file = Path(entry.matrix)
        values = file.stat().st_size // (4 if file.suffix in (".tsv", ".csv", ".txt") else 2)
        shape = max(values // _USUAL_GENES, 1), _USUAL_GENES
    else:
        shape = SOURCES[str(entry.data)].shape if entry.data else (200, _USUAL_GENES)
    fitting = fit_resources(*shape, draws, calls)
    return Resources(fitting.mem_mb + matrix_megabytes(*shape, copies=4), fitting.minutes + 10)
