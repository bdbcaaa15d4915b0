"""Download a file that has no pinned checksum."""

from ccbench.benchmark.real.download import fetch
from ccbench.benchmark.specs.real import DownloadSpec
from ccbench.benchmark.store.layout import Layout


def run(spec: DownloadSpec, _layout: Layout) -> None:
    fetch(spec.url, spec.path)
