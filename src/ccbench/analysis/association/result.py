"""What `associate` returns."""

from typing import TYPE_CHECKING

from ccbench.analysis.association.findings import Findings
from ccbench.io.outputs import matrix_tsv_gz, tsv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Association(Findings):
    """The result of `associate`. Its `table` has a row per gene in input order, for each contrast in turn."""

    command = "associate"

    # Unquoted, `Figure` would make `inspect.signature` raise NameError.
    def plot(self, kind: str = "volcano") -> "Figure":  # noqa: UP037
        """One of the report's figures: volcano, p-values, pattern, samples, heatmap, spectrum or factors."""
        from ccbench.analysis.association.figures import figure  # brings in matplotlib

        return figure(self, kind)

    def files(self) -> dict[str, bytes]:
        from ccbench.analysis.association.report import association_report

        files = {"results.tsv": tsv(self.table.reset_index())}
        if self.factors.shape[1]:
            files["factors.tsv"] = tsv(self.factors.reset_index(), exact=self.factors.index)
        if self.stability_runs is not None:
            files["stability.tsv"] = tsv(self.stability_runs)
        if self.settings["matrices"]:
            files["normalised.tsv.gz"] = matrix_tsv_gz(self.normalised)
            files["corrected.tsv.gz"] = matrix_tsv_gz(self.corrected)
        return files | {"report.html": association_report(self).encode()}
