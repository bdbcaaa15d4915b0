"""Comparisons between the levels of a tested factor."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.linalg

from ccbench.data.coding import Coded
from ccbench.data.labels import find_name
from ccbench.data.tested import Tested
from ccbench.errors import InputError
from ccbench.stats.linalg import Array, orthonormalise


def with_contrasts(
    tested: Tested, coded: Coded, factor: str, levels: list[str], pairs: list[tuple[Any, ...]]
) -> Tested:
    """Compare levels of `factor`. In an interaction, each contrast has a row per effect of the rest."""
    of_factor = np.array([parts.get(factor) for parts in coded.parts], dtype=object)
    if None in of_factor or " + " in tested.name.replace(factor, ""):
        raise InputError(f"a contrast compares levels within one term, and {tested.name} is not such a term")
    rests = [
        ":".join(part or name for name, part in parts.items() if name != factor) for parts in coded.parts
    ]
    in_row = np.array([[rest == row for rest in rests] for row in dict.fromkeys(rests)], dtype=float)
    contrasts, sentences = {}, []
    for pair in pairs:
        level, base = (find_name(each, levels, f"level of {factor}") for each in pair)
        if level == base:
            raise InputError("a contrast is two different levels, of which the second is the reference")
        if f"{level}-{base}" in contrasts:
            raise InputError(f"the contrast {level}-{base} is given twice")
        contrasts[f"{level}-{base}"] = in_row * (1.0 * (of_factor == level) - (of_factor == base))
        sentences.append(f"{level} minus {base}")
    about = " (the reference level)" if len(pairs) == 1 else ", from one fit"
    labels = tuple(dict.fromkeys(rests)) if any(rests) else (find_name(pairs[0][0], levels),)
    description = f"{tested.name}: {'; '.join(sentences)}{about}"
    return replace(tested, levels=labels, contrasts=contrasts, description=description)


def narrowed(tested: Tested) -> tuple[Tested, Array]:
    """Test only what the contrasts span, and return the rest as covariates, which need not be estimable."""
    rows = np.vstack(list(tested.contrasts.values()))
    rows = rows[orthonormalise(rows.T)[1]]
    inverse = np.linalg.pinv(rows).round(12)
    contrasts = {name: (each @ inverse).round(10) for name, each in tested.contrasts.items()}
    rest = tested.columns @ scipy.linalg.null_space(rows)
    return replace(tested, columns=tested.columns @ inverse, contrasts=contrasts), rest
