"""Which method to use, and why, in words."""

import pandas as pd

from ccbench.analysis.auditing.scenarios import DENSE, IF_CONFOUNDED, NO_EFFECT, PROGRAMME, Resemblance
from ccbench.methods.registry import DEFAULT_METHOD
from ccbench.scoring.calibrated import CALIBRATED, INFLATED, LIMIT, NOMINAL

_WORTH_CHANGING = 0.9  # the default is recommended if it has this share of the best power
_ERASED = 10  # times fewer calls than another method's
_TOO_WEAK = 0.05


def recommend(table: pd.DataFrame, verdicts: pd.DataFrame, resembled: str) -> str | None:
    """The most powerful of the methods that ran on the real data and keep their error rate on data like them.

    Where genes are correlated, an exact test's rate swings too much to be shown calibrated in a few datasets.
    So an undecided method qualifies if its rate is under the limit, or near it and consistent with nominal.
    """
    cells = table[table["decisive"]]
    near = (cells["fpr"] <= 2 * LIMIT * NOMINAL) & cells["fpr_lower"].le(NOMINAL) & cells["fpr_upper"].lt(1)
    fine = (near | (cells["fpr"] <= LIMIT * NOMINAL)) & (cells["replicates"] > cells["failed"])
    usable = verdicts.set_index("method").dropna(subset=["real_calls", "resembled_power"])
    if resembled in (DENSE, PROGRAMME):  # what erases the real pattern will not do, however it found ours
        usable = usable[usable["real_calls"] * _ERASED >= usable["real_calls"].max()]
    power = usable.loc[fine.groupby(cells["method"]).all()[usable.index], "resembled_power"]
    if power.empty:
        return None
    default_will_do = power.get(DEFAULT_METHOD, -1) >= _WORTH_CHANGING * power.max()
    return DEFAULT_METHOD if default_will_do else str(power.idxmax())


def conclusion(verdicts: pd.DataFrame, best: str | None, like: Resemblance, x: str) -> list[str]:
    """Paragraphs: what the data resemble, what to use, and what if that reading of the data is wrong."""
    by_method = verdicts.set_index("method")
    paragraphs = [f"Your data resemble the scenario '{like.scenario}': {like.reason}."]
    if best is None:
        paragraphs.append("None of these methods can be recommended for such data: see the table.")
    else:
        paragraphs.append(_about(best, by_method.loc[best], like, x))

    if like.confounder and not like.confounder.column:
        paragraphs.append(
            f"That advice takes the pattern for a confounder. If {x} acts through it, or was randomised, "
            "the genes that a correction removes are true findings; associate labels them 'shared'."
        )
    if best is not None and by_method.loc[best, f"{IF_CONFOUNDED}_fpr"] > LIMIT * NOMINAL:
        paragraphs.append(_if_confounded(by_method, best, like, x))
    return paragraphs


def _about(best: str, row: pd.Series, like: Resemblance, x: str) -> str:
    effects = "effects planted in a tenth of the genes" if like.scenario == NO_EFFECT else "planted effects"
    sentences = [
        f"Use {best}{', the default' if best == DEFAULT_METHOD else ''}.",
        f"On such data it found {row['resembled_power']:.0%} of the {effects}, with about "
        f"{row['resembled_fpr'] / NOMINAL:.1f} times the nominal rate of false positives.",
    ]
    if row["resembled"] != CALIBRATED:
        sentences.append("More replicates are needed to be sure of that rate.")
    sentences.append(f"Genes that it calls for the real {x}: {row['real_calls']:,}.")
    if row["resembled_power"] < _TOO_WEAK:
        sentences.append("With so little power, a gene that is not called may well respond.")
    return " ".join(sentences)


def _if_confounded(by_method: pd.DataFrame, best: str, like: Resemblance, x: str) -> str:
    if like.scenario in (DENSE, PROGRAMME):
        start = (
            f"Unless {x} was randomised, a confounder that follows it closely would look the same. With one"
        )
    elif like.confounder:
        start = "With a further confounder"
    else:
        start = "Nothing in your data points to a confounder. With one"
    verdicts = by_method[IF_CONFOUNDED]
    powers = by_method.loc[verdicts == CALIBRATED, "resembled_power"]
    safe = ", ".join(f"{name} (power {power:.0%})" for name, power in powers.items())
    others = f"Calibrated even then: {safe}." if safe else "No method was shown to be calibrated then."
    made = "made" if verdicts[best] == INFLATED else "may make"
    return f"{start} added, {best} {made} too many false calls. {others}"
