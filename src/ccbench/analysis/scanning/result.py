"""What `scan` returns."""

from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
import pandas as pd

from ccbench.analysis.options import CALL_Q
from ccbench.analysis.result import Result
from ccbench.analysis.scanning.loci import STRUCTURE, loci, named
from ccbench.data.positions import Positions
from ccbench.io.outputs import tsv
from ccbench.methods.qtl.hotspots import TARGET_P
from ccbench.stats.linalg import Array


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Scan(Result):
    """The result of `scan`. Its `table`, or `pairs`, has a row per pair that passed the threshold."""

    command = "scan"
    hotspots: pd.DataFrame  # a row per marker that goes with a broad pattern
    cis: pd.DataFrame | None  # each gene's best marker nearby; None without positions
    positions: Positions | None
    indices: tuple[Array, Array]  # of each pair's marker and gene, whose IDs may repeat
    n_markers: int  # tested or not

    @property
    def pairs(self) -> pd.DataFrame:
        return self.table

    @property
    def headline(self) -> str:
        tests, threshold = self.settings["tests"], self.settings["threshold"]
        shared = np.count_nonzero(self.table["evidence"] == "shared")
        lines = [
            f"Made {tests:,} tests, of {self.settings['markers']:,} markers by "
            f"{self.prepared.study.n_genes:,} genes. {len(self.table):,} pairs have p under {threshold:g} "
            f"({len(self.table) - shared:,} specific, {shared:,} shared); chance would give about "
            f"{tests * threshold:,.{int(tests * threshold < 10)}f}."
        ]
        if self.cis is not None:
            lines.append(
                f"{np.count_nonzero(self.cis['q'] < CALL_Q):,} of the {len(self.cis):,} genes with a marker "
                f"within {self.settings['window']:,.0f} bp have a cis effect at q < {CALL_Q}."
            )
        if len(found := loci(self.hotspots)):
            lines.append(f"Found {len(found):,} hotspot{'s' * (len(found) > 1)}: {named(found, 4)}.")
            lines.append(STRUCTURE)
        else:
            lines.append("Found no hotspot.")
        return "\n".join(lines)

    def files(self) -> dict[str, bytes]:
        files = {"pairs.parquet": self.table.to_parquet(index=False), "hotspots.tsv": tsv(self.hotspots)}
        if self.cis is not None:
            files["cis.tsv"] = tsv(self.cis)
        return files | {"report.html": self._report().encode()}

    def _report(self) -> str:
        # matplotlib is slow to import, and only writing needs it.
        from ccbench.reports.figures.own_data.scan import marker_gene_map
        from ccbench.reports.pages import render

        places = self.positions
        sizes = self.n_markers, self.prepared.study.n_genes
        markers, genes = (
            (places.markers, places.genes) if places else [pd.DataFrame(index=range(n)) for n in sizes]
        )
        found = loci(self.hotspots)
        return render(
            "scan.html",
            result=self,
            loci=found,
            figure=marker_gene_map(self.table, self.indices, markers, genes, list(found["peak"][:4])),
            structure=STRUCTURE,
            target_p=TARGET_P,
            version=version("ccbench"),
        )
