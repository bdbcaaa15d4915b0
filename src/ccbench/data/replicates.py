"""Noticing repeated samples that the user did not declare. Taken as independent, they give false calls."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ccbench.data.column_names import names_processing, names_replicate, names_subject
from ccbench.data.correlation import centred_basis, consensus_correlation
from ccbench.data.identity import some_of
from ccbench.data.roles import Roles
from ccbench.data.subject_model import indicators
from ccbench.data.subjects import group_numbers
from ccbench.data.variables import written
from ccbench.errors import InputError
from ccbench.io.cells import MISSING
from ccbench.stats.linalg import Array, column_sum_squares, residualise

_ALIKE = 0.5  # a correlation that only replicates reach in the typical gene
_ALIKE_WHERE_NAMED = 0.25  # where the column's name says so too
_FEWEST_SETS = 6  # fewer are more likely batches or subtypes
_SAMPLES_TO_SEARCH = range(12, 1001)
_FEWEST_GENES = 50


def undeclared_repeats(values: Array, sheet: pd.DataFrame, roles: Roles, design: Array) -> list[str]:
    """Refuse if a column marks replicates within the groups compared; warn of what only suggests them."""
    groups, basis = group_numbers(sheet[roles.deciding]), centred_basis(design)
    warnings = []
    for name in sorted(sheet.columns, key=lambda name: not (names_subject(name) or names_replicate(name))):
        text = written(sheet[name])
        text = text.mask(text.isin(MISSING))
        if name in roles.deciding or text.nunique() < 2 or not text.dropna().duplicated().any():
            continue
        if name in roles.modelled:
            if names_subject(name) and text.value_counts().max() > 2:
                warnings.append(
                    f"Adjusting for {name} assumes that each responds alike and has no replicates. "
                    f"--subject {name}, in its place, does not."
                )
            continue
        labels = np.where(text.isna(), -1 - np.arange(len(text)), pd.factorize(text)[0])
        sets = group_numbers(pd.DataFrame({"label": labels, "group": groups}))
        named = (names_subject(name) or names_replicate(name)) and text.nunique() > 2  # two are a flag
        nested = sets.max() + 1 == len(set(labels)) >= _FEWEST_SETS and not names_processing(name)
        if (named or nested) and values.shape[1] >= _FEWEST_GENES and sets.max() + 1 <= 0.8 * len(sets):
            correlation = consensus_correlation(values, basis, indicators(sets))
            if correlation > (_ALIKE_WHERE_NAMED if named else _ALIKE):
                raise InputError(
                    f"samples that share a value of {name!r} look like repeated samples or technical "
                    f"replicates (correlation {correlation:.2f}), which give false calls if taken as "
                    f"independent. Add --subject {name}, or --independent if they are not"
                )
        if names_subject(name):
            warnings.append(
                f"Some samples share a value of {name}, and were treated as independent. If they come from "
                f"one individual, the p-values may be far too small: add --subject {name}."
            )
    return warnings or _look_alikes(values, sheet.index, groups, basis)


def _look_alikes(values: Array, samples: pd.Index, groups: Array, basis: Array) -> list[str]:
    """Warn if most samples fall into small sets of near copies, each within one group."""
    if len(values) not in _SAMPLES_TO_SEARCH or values.shape[1] < _FEWEST_GENES:
        return []
    residuals = residualise(values, basis)
    residuals /= np.maximum(np.sqrt(column_sum_squares(residuals)), 1e-300)
    gram = residuals @ residuals.T
    count, sets = connected_components(gram > _ALIKE * np.sqrt(np.outer(gram.diagonal(), gram.diagonal())))
    sizes = np.bincount(sets)
    within_groups = len(set(zip(sets, groups, strict=True))) == count
    if not within_groups or np.count_nonzero(sizes > 1) < 4 or np.mean(sizes[sets] > 1) < 0.75:
        return []
    example = some_of(samples[sets == sizes.argmax()])
    return [
        f"The samples fall into {count} sets of near copies, such as {example}. "
        "If those are technical replicates or repeated samples, the p-values are far too small, whatever the "
        "method: add a column that says whom each comes from, and name it in --subject."
    ]
