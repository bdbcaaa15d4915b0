"""The spec of the QTL experiment."""

from dataclasses import dataclass
from pathlib import Path

from ccbench.benchmark.specs.backgrounds import Background
from ccbench.benchmark.store.layout import Layout
from ccbench.methods.call import Call

SCAN = "scan"  # in the `method` column
LEVEL = 0.01
SCORES = ("cis_power", "hotspot_power", "false_trans", "false_at_hotspot", "false_neighbours")


@dataclass(frozen=True)
class QtlSpec:
    seed: int
    background: Background
    samples: int
    genes: int
    replicates: int
    calls: list[Call]
    code: list[str]  # the methods' fingerprints


def scores_file(layout: Layout) -> Path:
    return layout.outdir / "qtl-scan.tsv"
