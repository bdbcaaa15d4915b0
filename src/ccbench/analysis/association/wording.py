"""What was found and what to do next, in sentences."""

import shlex
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from ccbench.analysis.association.options import AssociateOptions
from ccbench.analysis.options import CALL_Q
from ccbench.data.blocks import descriptive
from ccbench.data.prepared import Prepared
from ccbench.data.variables import levels_of
from ccbench.io.cells import is_number
from ccbench.methods.registry import lookup
from ccbench.options import as_arguments, changed
from ccbench.study import Fit, Lead

_WHY = {
    "unrelated": "The specific reading leads: no broad pattern of genes clearly goes with {x}.",
    "partial": (
        "The specific reading leads: a broad pattern of genes goes with {x} but explains only {share:.0%} of "
        "it, as a confounder could."
    ),
    "undecided": (
        "The data cannot decide whether the broad pattern of genes that explains {share:.0%} of {x} is its "
        "effect or a confounder, so the cautious, specific reading leads."
    ),
    "processing": (
        "The specific reading leads: {column} explains the broad pattern of genes as well as {x} or better."
    ),
    "share": (
        "The total reading leads: {x} and a broad pattern of genes are almost the same thing "
        "(it explains {share:.0%} of {x})."
    ),
    "dense": "The total reading leads: the bulk of the genes responds to {x}.",
}


def counts(table: pd.DataFrame, method: str, fit: Fit) -> list[str]:
    """A line of calls for each contrast."""
    lines = []
    for name, rows in table.groupby("contrast", sort=False) if len(fit.contrasts) > 1 else [("", table)]:
        called, uncorrected = ((rows[column] < CALL_Q).sum() for column in ("q", "uncorrected_q"))
        if fit.lead is not None:
            specific, shared = ((rows["evidence"] == label).sum() for label in ("specific", "shared"))
            found = (
                f"{called:,} by the {fit.lead.reading} reading, and {uncorrected:,} with no correction. "
                f"Evidence: {specific:,} specific, {shared:,} shared with a broad pattern."
            )
        elif method == "none":
            found = f"{called:,} with no correction."
        else:
            used = f" (K = {fit.k_used})" if lookup(method).uses_k and fit.k_used is not None else ""
            found = f"{called:,} with {method}{used}, and {uncorrected:,} with no correction."
        lines.append(f"Genes called at q < {CALL_Q}{name and f' for {name}'}: {found}")
    return lines


def why(lead: Lead, x: str) -> str:
    return _WHY[lead.reason].format(x=x, share=min(lead.share, 0.99), column=lead.column)


def explaining_column(lead: Lead, pattern: pd.DataFrame) -> str:
    """The sheet's column that explains the pattern better than x and accounts for most shared calls."""
    if lead.column or lead.reason == "unrelated":
        return lead.column
    (by_x, shared), others = pattern.iloc[0], pattern.iloc[1:]
    rivals = others.index[(others["explains"] > by_x) & (others["left"] < shared / 2).fillna(False)]
    return rivals[0] if len(rivals) else ""


def next_step(lead: Lead, pattern: pd.DataFrame, column: str) -> str:
    """With a column that can be adjusted for, this leads up to a command."""
    x, shared = pattern.index[0], pattern["left"].iloc[0]
    if column and pd.isna(left := pattern["left"][column]):
        return (
            f"{column} determines {x} here, so no analysis can tell them apart. If you know that {column} "
            "made no difference, use total_q."
        )
    if column:
        condition = "To adjust for it" if lead.column else f"Unless it is a consequence of {x}, adjust for it"
        return (
            f"{column} explains {pattern['explains'][column]:.0%} of the pattern, and adjusting for it "
            f"leaves {left:,} of the {shared:,} shared genes. {condition}:"
        )
    if lead.reading == "total":
        return (
            f"Use q, unless an unrecorded batch could follow {x} this closely: then trust only the specific "
            "genes. Technical replicates look like this too; declare them with --subject."
        )
    if shared and lead.reason != "unrelated":
        return (
            f"No column of the sample sheet explains the pattern. If {x} was randomised, or you want every "
            "gene that goes with it for whatever reason, use total_q."
        )
    return ""


def command_adjusting(column: str, prepared: Prepared, asked: AssociateOptions, *inputs: Any) -> str:
    """The same analysis with one more covariate: a shell command for files, and Python for anything else."""
    if asked.formula:
        asked = replace(asked, formula=f"{asked.formula} + `{column}`")
    else:
        asked = replace(asked, adjust=[*prepared.adjusted, column])
    variable = descriptive(prepared.samples[column], column in prepared.typed)
    if variable is not None and (levels := levels_of(variable)) and all(map(is_number, levels)):
        given = [asked.categorical] if isinstance(asked.categorical, str) else asked.categorical
        asked = replace(asked, categorical=list(dict.fromkeys([*given, column])))
    paths = [str(each) for each in inputs if isinstance(each, str | PathLike)]
    arguments = as_arguments(asked)
    if arguments is not None and len(paths) == sum(each is not None for each in inputs):
        return shlex.join(["ccbench", "associate", *paths, *arguments, "--out", "adjusted"])
    name = "formula" if asked.formula else "adjust"
    shown = {key: value for key, value in changed(asked).items() if key in (name, "categorical")}
    return f"ccbench.associate(..., {', '.join(f'{key}={value!r}' for key, value in shown.items())})"


def about_factors(method: str, fit: Fit, count: int, prepared: Prepared) -> list[str]:
    assert prepared.tested is not None
    entry, x = lookup(method), prepared.tested.name
    if count == 0:
        return [f"{method} gives no factors here, so there is no factors.tsv."] if entry.uses_k else []
    if prepared.settings["subject"]:
        return ["The factors do not allow for repeated samples, so they alone will not reproduce this test."]
    if fit.lead is not None:
        return [
            f"As covariates in limma, the factors give nearly the specific effects of {x}, with less "
            f"power. They are valid only for testing {x}."
        ]
    if entry.two_step is False and entry.needs != "counts":
        return [
            f"The factors only describe what {method} found. Do not use them as covariates elsewhere: "
            f"{method} does more than adjust for them, and they alone can give more false calls."
        ]
    if entry.supervised:
        return [f"The factors were estimated with {x} in view, and are valid only for testing {x}."]
    return [f"The factors were estimated without {x}."]
