"""What an audit returns, and its report."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

import pandas as pd

from ccbench.analysis.auditing.scenarios import AS_IS, IF_CONFOUNDED
from ccbench.analysis.options import CALL_Q
from ccbench.analysis.result import Result
from ccbench.io.outputs import tsv
from ccbench.scoring.calibrated import LIMIT, NOMINAL

_PARTS = {AS_IS: "Your data as they are", IF_CONFOUNDED: "If a confounder were added"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Audit(Result):
    """The result of `audit`. `table` has a row per method and scenario: `fpr` and `tpr` at p = 0.01."""

    command = "audit"
    verdicts: pd.DataFrame  # a row per method
    resembles: str  # the scenario that the real data are most like
    recommended: str | None  # for that scenario
    verdict: str  # in words, a paragraph a line
    scenarios: Mapping[str, str]  # what each one is

    def summary(self) -> pd.DataFrame:
        """The verdicts as text, for reading."""
        verdicts = self.verdicts

        def formatted(column: str, pattern: str, unit: float = 1) -> pd.Series:
            return verdicts[column].map(lambda value: "-" if pd.isna(value) else pattern.format(value / unit))

        def judged(part: str) -> pd.Series:
            return verdicts[part] + formatted(f"{part}_fpr", " {:.1f}x", NOMINAL).replace("-", "")

        columns = {
            "method": verdicts["method"],
            "real calls": formatted("real_calls", "{:,.0f}"),
            "power": formatted("resembled_power", "{:.0%}"),
            "on data like yours": judged("resembled"),
        }
        return pd.DataFrame(columns | {title.lower(): judged(part) for part, title in _PARTS.items()})

    @property
    def headline(self) -> str:
        legend = (
            f"Real calls are at q < {CALL_Q}. Power is on data like yours. Beside each verdict is its "
            f"highest false positive rate at p < {NOMINAL}, as a multiple of {NOMINAL}."
        )
        return f"{legend}\nVerdict: {self.verdict}"

    def files(self) -> dict[str, bytes]:
        from ccbench.reports.figures.own_data.audit import scores  # brings in matplotlib
        from ccbench.reports.pages import render

        parts = {title: self.table[self.table["part"] == part] for part, title in _PARTS.items()}
        report = render(
            "audit.html",
            result=self,
            parts={
                title: (cells["scenario"].unique(), scores(cells, self.resembles))
                for title, cells in parts.items()
            },
            nominal=NOMINAL,
            limit=LIMIT,
            call_q=CALL_Q,
            version=version("ccbench"),
        )
        return {
            "audit.tsv": tsv(self.table),
            "verdicts.tsv": tsv(self.verdicts),
            "report.html": report.encode(),
        }
