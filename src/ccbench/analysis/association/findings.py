"""All that an association analysis found, from which its files and figures are made."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ccbench.analysis.association.correction import Correction, correction
from ccbench.analysis.result import Result
from ccbench.stats.linalg import Array
from ccbench.study import Fit


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Findings(Result):
    """An `Association` without the code that presents it."""

    factors: pd.DataFrame  # samples x K; no columns if the method has none
    pattern: pd.DataFrame  # with two readings, what each column of the sheet explains of the broad pattern
    stability_runs: pd.DataFrame | None  # with `stability`, each rerun and its number of calls
    findings: tuple[str, ...]  # the headline's sentences
    next_command: str  # the one that they lead up to, if any
    fit: Fit  # the method's own answer, for the genes that were tested

    @property
    def headline(self) -> str:
        return "\n".join([*self.findings, f"    {self.next_command}"]).rstrip()

    @property
    def normalised(self) -> pd.DataFrame:
        """The tested genes by the samples used, on the analysed scale. Missing values stay missing."""
        return self._frame(self.prepared.measured())

    @property
    def corrected(self) -> pd.DataFrame:
        """`normalised` without the hidden factors, for pictures. Testing on it overstates significance."""
        return self._frame(self.correction.applied(self.prepared.measured()))

    @cached_property
    def correction(self) -> Correction:
        return correction(self.prepared, self.fit)

    def _frame(self, values: Array) -> pd.DataFrame:
        genes = self.prepared.genes[self.prepared.kept].rename("gene")
        return pd.DataFrame(values.T, genes, self.prepared.samples.index, copy=True)
