"""The jobs that a background needs."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ccbench.benchmark.config.backgrounds import BackgroundSetting, background_name, path_and_options
from ccbench.benchmark.plan.job_list import JobList, job_code
from ccbench.benchmark.plan.resources import Resources, matrix_megabytes
from ccbench.benchmark.real.data_plan import plan_public
from ccbench.benchmark.real.geuvadis_plan import GEUVADIS_SHAPE, plan_geuvadis
from ccbench.benchmark.real.sources import SOURCES
from ccbench.benchmark.specs.backgrounds import Background, BackgroundSpec
from ccbench.benchmark.store.fingerprint import file_fingerprint
from ccbench.errors import InputError
from ccbench.io.options import ReadOptions
from ccbench.simulation.scenario import MOST_GENES, MOST_SAMPLES
from ccbench.simulation.seeds import digest

_ANY_SHAPE = (MOST_SAMPLES, MOST_GENES)


class PlannedBackground(NamedTuple):
    spec: Background  # what other jobs are told of it
    files: list[Path]  # what they then need
    shape: tuple[int, int]  # the most samples and genes that it can give


def plan_background(jobs: JobList, background: BackgroundSetting, counts: bool = False) -> PlannedBackground:
    """A matrix is read now, so that a bad file or too large a K stops the run before any job."""
    if background in ("synthetic", "noise"):
        return PlannedBackground(Background(str(background)), [], _ANY_SHAPE)
    return _plan_matrix(jobs, background_name(background), *path_and_options(background), counts)


@lru_cache(maxsize=64)
def _plan_matrix(jobs: JobList, name: str, path: str, read: ReadOptions, counts: bool) -> PlannedBackground:
    if path in SOURCES:
        public = plan_public(jobs, path)
        files = inputs = [Path(public.outputs[0])]
        contents, shape = public.key, SOURCES[path].shape
    elif path != "geuvadis":
        files, inputs, contents = [Path(path)], [], file_fingerprint(Path(path))
        shape = _real_shape(jobs, BackgroundSpec(Background(name), files, read, counts))
    elif counts:
        raise InputError("background: recipe: counts needs raw counts, and geuvadis holds RPKM")
    else:
        files = inputs = plan_geuvadis(jobs)
        contents, shape = str(files[0].parent), GEUVADIS_SHAPE
    key = digest(name, contents, asdict(read), counts, job_code("background"))
    spec, output = BackgroundSpec(Background(name, key), files, read, counts), jobs.layout.background(key)
    resources = Resources(matrix_megabytes(*shape, copies=12), 30)
    jobs.add("background", key, spec, inputs, [output], resources, f"Preparing {name}", tracked=False)
    return PlannedBackground(spec.background, [output], shape)


def _real_shape(jobs: JobList, spec: BackgroundSpec) -> tuple[int, int]:
    if not jobs.thorough:
        return _ANY_SHAPE
    from ccbench.benchmark.jobs.background import read_background  # brings in pandas

    try:
        values, notes = read_background(spec)
    except InputError as error:
        raise InputError(f"background: {error}") from None
    samples, genes = values.shape
    jobs.notes.append(
        " ".join([f"background {spec.files[0]} has {samples:,} samples and {genes:,} usable genes.", *notes])
    )
    return samples, genes
