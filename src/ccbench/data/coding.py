"""Coding terms as design columns, as R does. formulaic sees only names of our own making."""

import re
from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula

from ccbench.errors import InputError
from ccbench.stats.linalg import Array

Term = tuple[str, ...]  # the names of the variables that it multiplies

_PART = re.compile(r"v(\d+)(?:\[(?:T\.)?(\d+)\])?")
_MOST_COLUMNS_PER_SAMPLE = 10  # nested terms have many empty columns


class Coded(NamedTuple):
    """A term's columns."""

    values: Array
    parts: list[dict[str, str]]  # for each column, the level or basis function of each variable; or ""


def code_terms(variables: Mapping[str, pd.Series | Array], terms: Sequence[Term]) -> dict[Term, Coded]:
    """Code terms beside an intercept. A categorical's first level is its reference, and none is missing."""
    names = list(variables)
    data: dict[str, object] = {}
    labels: list[list[str]] = []
    for number, variable in enumerate(variables.values()):
        if isinstance(variable.dtype, pd.CategoricalDtype):
            levels = pd.Categorical(variable).remove_unused_categories()
            data[f"v{number}"] = pd.Series(pd.Categorical(levels.codes))
            labels.append(list(levels.categories))
        else:
            columns = np.asarray(variable, dtype=float).reshape(len(variable), -1)
            data[f"v{number}"] = columns[:, 0] if columns.shape[1] == 1 else dict(enumerate(columns.T))
            labels.append([str(column + 1) for column in range(columns.shape[1])])
    if not terms:
        return {}
    count = len(variable)
    for term in terms:
        if prod(len(labels[names.index(name)]) for name in term) > _MOST_COLUMNS_PER_SAMPLE * count:
            raise InputError(f"{':'.join(term)} has far more combinations of levels than there are samples")
    terms = sorted(terms, key=len)
    aliases = [":".join(f"v{names.index(name)}" for name in term) for term in terms]
    matrix = Formula(["1", *aliases], _ordering="none").get_model_matrix(
        pd.DataFrame(index=range(count)), context=data, output="numpy", na_action="ignore"
    )
    coded = {}
    for term, positions in zip(terms, list(matrix.model_spec.term_indices.values())[1:], strict=True):
        parts = [
            {names[int(number)]: level and labels[int(number)][int(level)] for number, level in found}
            for found in (_PART.findall(matrix.model_spec.column_names[position]) for position in positions)
        ]
        coded[term] = Coded(np.asarray(matrix, dtype=float)[:, positions], parts)
    return coded
