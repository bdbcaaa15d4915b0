"""What is tested, and what its effects mean, in the user's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ccbench.data.coding import Coded, Term
from ccbench.data.roles import Roles
from ccbench.data.variables import levels_of
from ccbench.stats.linalg import Array

Values = dict[str, pd.Series | Array]


@dataclass(frozen=True)
class Tested:
    """What is tested, in the user's terms."""

    name: str  # a column, or terms such as genotype:time
    variables: tuple[str, ...]  # the sheet's columns behind it
    columns: Array  # a row per row of the study, unwhitened
    levels: tuple[str, ...]  # a label for each effect of one test; empty for a single number
    reference: str | None  # of a single categorical
    description: str
    contrasts: Mapping[str, Array] = field(default_factory=dict)  # by name, rows of weights for `columns`


def all_levels(roles: Roles, values: Values, coded: Coded) -> Tested:
    name = " + ".join(":".join(term) for term in roles.tested)
    labels = [_label(parts, values, named=False) for parts in coded.parts]
    if len(set(labels)) < len(labels):
        labels = [_label(parts, values, named=True) for parts in coded.parts]
    levels = levels_of(values.get(name, np.empty(0)))
    if len(levels) == 2:
        description = f"{name}: {levels[1]} minus {levels[0]} (the reference level)"
    elif levels:
        description = (
            f"{name}, by an F test of {len(levels)} levels; "
            f"effects are {', '.join(levels[1:])} minus {levels[0]} (the reference level)"
        )
    elif len(labels) > 1:
        description = f"{name}, by an F test of {len(labels)} effects: {', '.join(labels)}"
    elif name not in values:
        description = f"{name}: the effect is that of {labels[0]}"
    elif len(distinct := np.unique(coded.values)) == 2:
        low, high = distinct
        description, labels = (
            f"{name}: the effect is the change per unit from {low:g} (the reference) to {high:g}",
            [],
        )
    else:
        description, labels = f"{name} as a number; the effect is the change per unit", []
    variables = tuple(roles.model.columns(roles.tested))
    return Tested(name, variables, coded.values, tuple(labels), levels[0] if levels else None, description)


def _label(parts: dict[str, str], values: Values, named: bool) -> str:
    return ":".join(
        part if levels_of(values[name]) and not named else f"{name}[{part}]" if part else name
        for name, part in parts.items()
    )


def meaning(roles: Roles, values: Values, contrasted: str | None) -> str:
    """What the tested effects mean beside the model's other terms, as sentences that follow on."""

    def change(name: str) -> str:
        levels = levels_of(values[name])
        return f"{name} from {levels[0]} to {' or '.join(levels[1:])}" if levels else f"{name} per unit"

    def baseline(name: str) -> str:
        return f"{name} is {(levels_of(values[name]) or ['0'])[0]}"

    sets, sentences = [set(term) for term in roles.model.terms], []
    for term in roles.tested:
        lacking = [rest for name in term if (rest := set(term) - {name}) and rest not in sets]
        if lacking:
            absent = " and ".join(":".join(name for name in term if name in rest) for rest in lacking)
            sentences.append(f"The formula lacks {absent}, so this is more than an interaction")
        elif len(term) > 1 and contrasted:
            others = ", and ".join(change(name) for name in term if name != contrasted)
            sentences.append(f"Levels of {contrasted} are compared in their change with {others}")
        elif len(term) > 1:
            others = ", and ".join(map(change, term[1:]))
            sentences.append(f"This is how the change with {change(term[0])} differs with {others}")
        read = set(roles.model.columns([term]))
        if alike := [":".join(each) for each in roles.adjusted if set(roles.model.columns([each])) == read]:
            sentences.append(f"This tests only what {':'.join(term)} adds to {', '.join(alike)}")
        above: list[Term] = [each for each in roles.adjusted if set(term) < set(each)]
        if held := list(dict.fromkeys(name for each in above for name in each if name not in term)):
            sentences.append(
                f"Since the model also has {', '.join(map(':'.join, above))}, this is the effect where "
                f"{' and '.join(map(baseline, held))}, not an average over {' and '.join(held)}"
            )
    return "".join(f". {sentence}" for sentence in sentences)
