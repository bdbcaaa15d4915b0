"""The three sentences with which the report opens."""

import pandas as pd

from ccbench.benchmark.claims.verdicts import HOLDS, NOT_REPRODUCED, NOT_RUN, REPRODUCED, TOO_FEW
from ccbench.scoring.calibrated import CALIBRATED, FEWEST_REPLICATES, INFLATED, LIMIT, UNDECIDED
from ccbench.scoring.entrants import COMPARATORS


def on_methods(overview: pd.DataFrame) -> list[str]:
    """Who makes false calls, and who finds most among the rest. `overview` is that figure's table."""
    table = overview[~overview["method"].isin(COMPARATORS)]
    if table.empty:
        return []
    verdicts = table.groupby("method")["verdict"].agg(set)
    inflated = verdicts.map(lambda each: INFLATED in each)
    calibrated = int((verdicts == {CALIBRATED}).sum())
    undecided = len(verdicts) - inflated.sum() - calibrated
    first = (
        f"Of {len(verdicts)} methods and variants in {_listed(table['scope'].unique())}, {calibrated} stayed "
        f"within {LIMIT} times the nominal error rate throughout, {inflated.sum()} exceeded that somewhere"
        + (f", and {undecided} {'is' if undecided == 1 else 'are'} {UNDECIDED}" if undecided else "")
    )
    if table["worst_inflation"].notna().any():
        worst = table.loc[table["worst_inflation"].idxmax()]
        first += f"; the highest rate was {worst['worst_inflation']:.1f} times nominal, for {worst['label']}"

    # Power is comparable within one experiment only, so take the one with the most rows to compare.
    rest = table[~table["method"].map(inflated)].dropna(subset="mean_tpr")
    if rest.empty:
        return [f"{first}.", "That leaves no method whose power can be ranked."]
    scope = rest.groupby("scope", sort=False)["settings"].sum().idxmax()
    best = rest[rest["scope"] == scope].nlargest(3, "mean_tpr")
    found = _listed([f"{row.label} ({row.mean_tpr:.0%}; {row.verdict})" for row in best.itertuples()])
    return [
        f"{first}.",
        f"Among those not shown to exceed it, the most true effects in {scope} were found by {found}.",
    ]


def on_claims(claims: pd.DataFrame) -> str:
    measured = claims[claims["value"].notna()]
    if measured.empty:
        return "This run tests none of the papers' claims."
    parts = []
    if len(final := measured[measured["verdict"] != NOT_RUN]):
        count = final["verdict"].value_counts()
        parts.append(
            f"{len(final)} had the paper's size and cells ({count.get(REPRODUCED, 0)} reproduced, "
            f"{count.get(NOT_REPRODUCED, 0)} not, {count.get(TOO_FEW, 0)} undecided)"
        )
    reduced = measured[measured["verdict"] == NOT_RUN]
    if len(leaning := reduced.dropna(subset="provisional")):
        holds, unsure = (leaning["provisional"] == HOLDS).sum(), (leaning["at_this_size"] == TOO_FEW).sum()
        parts.append(
            f"{len(leaning)} have a provisional outcome from a reduced run ({holds} hold and "
            f"{len(leaning) - holds} fail, {unsure} of these within Monte Carlo error)"
        )
    if few := len(reduced) - len(leaning):
        parts.append(f"{few} had fewer than {FEWEST_REPLICATES} replicates or studies")
    return f"Of the {len(measured)} claims of the papers that this run tests, {_listed(parts)}."


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
