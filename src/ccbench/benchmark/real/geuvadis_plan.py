"""The downloads behind the GEUVADIS background."""

from pathlib import Path

from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.real.sources import download_folder
from ccbench.benchmark.specs.real import DownloadSpec

GEUVADIS_SHAPE = (373, 25_000)  # at most


def plan_geuvadis(jobs: JobList) -> list[Path]:
    geuvadis = jobs.config.geuvadis
    urls = {"GD660.GeneQuantRPKM.txt.gz": geuvadis.matrix_url, "E-GEUV-1.sdrf.txt": geuvadis.samples_url}
    paths = [Path(geuvadis.folder or download_folder("geuvadis")) / file for file in urls]
    for (file, url), path in zip(urls.items(), paths, strict=True):
        jobs.add(
            "download",
            file,
            DownloadSpec(url, path),
            [],
            [path],
            message=f"Downloading {file}",
            tracked=False,
        )
    return paths
