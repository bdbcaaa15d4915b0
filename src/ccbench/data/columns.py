"""The model as design columns: those that are tested, and the covariates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.coding import Coded, Term, code_terms
from ccbench.data.contrasts import narrowed, with_contrasts
from ccbench.data.labels import find_name, matching
from ccbench.data.options import contrast_pairs
from ccbench.data.roles import Roles
from ccbench.data.tested import Tested, Values, all_levels, meaning
from ccbench.data.variables import levels_of
from ccbench.errors import InputError
from ccbench.stats.linalg import Array
from ccbench.study import Design


@dataclass(frozen=True)
class Columns:
    """The design, with a row per sample."""

    tested: Tested | None
    covariates: Array
    unrelated: Array  # the covariates in which nothing tested has a part
    groups: Array | None  # the columns that part the samples into the groups compared


def code_design(roles: Roles, sheet: pd.DataFrame, reference: str | None, contrast: Any) -> Columns:
    """Code every term of the model. `sheet` has no missing value in their columns."""
    model, pairs = roles.model, contrast_pairs(contrast)
    values: Values = {name: model.values(name, sheet) for term in model.terms for name in term}
    if pairs and reference is not None:
        raise InputError(
            "give --reference or --contrast, not both: a contrast's second level is its reference"
        )
    for name in values:
        if (own := model.variables[name].reference) is not None:
            values[name] = _based(values[name], own)
    inside = list(dict.fromkeys(name for term in roles.tested for name in term))
    _check_variables(values, inside)
    factor = None
    if inside and (pairs or reference is not None):
        wanted = pairs[0] if pairs else (reference,)
        factor = _factor_with(wanted, values, inside) or _factor_with(wanted, values, [] if pairs else values)
        factor = factor or next((name for name in inside if levels_of(values[name])), None)
        if factor is None:
            raise InputError(f"{inside[0]!r} has no levels to compare; add --categorical if it holds labels")
        values[factor] = _based(values[factor], wanted[-1])

    coded = code_terms(values, model.terms)

    def columns_of(terms: Iterable[Term]) -> Array:
        return np.hstack([np.empty((len(sheet), 0)), *(coded[term].values for term in terms)])

    unrelated = columns_of(term for term in roles.adjusted if not set(term) & set(inside))
    if not inside:
        return Columns(None, unrelated, unrelated, None)
    own_columns = Coded(columns_of(roles.tested), [p for term in roles.tested for p in coded[term].parts])
    covariates = {":".join(term): coded[term].values for term in roles.adjusted}
    tested = all_levels(roles, values, own_columns)
    if pairs:
        assert factor is not None
        tested = with_contrasts(tested, own_columns, factor, levels_of(values[factor]), pairs)
        if roles.subject is not None or _fault(tested.columns, covariates.values()):
            tested, covariates["its other levels"] = narrowed(tested)
    _check_estimable(tested, covariates)
    tested = replace(
        tested, description=tested.description + meaning(roles, values, factor if pairs else None)
    )
    related = [term for term in model.terms if set(model.columns([term])) <= set(roles.deciding)]
    return Columns(
        tested, np.hstack([unrelated[:, :0], *covariates.values()]), unrelated, columns_of(related)
    )


def _factor_with(levels: Iterable[Any], values: Values, names: Iterable[str]) -> str | None:
    found = [name for name in names if all(matching(level, levels_of(values[name])) for level in levels)]
    if len(found) > 1:
        raise InputError(
            f"both {found[0]} and {found[1]} have such a level. "
            f"Set references in the formula instead, as in C({found[0]}, LEVEL)"
        )
    return found[0] if found else None


def _based(variable: Any, reference: Any) -> pd.Series:
    base = find_name(reference, levels_of(variable), f"level of {variable.name}")
    return variable.cat.set_categories(sorted(levels_of(variable), key=lambda level: level != base))


def _check_variables(values: Values, tested: list[str]) -> None:
    for name, variable in values.items():
        role = "the tested variable" if name in tested else "the covariate"
        if len(levels_of(variable)) == len(variable):
            raise InputError(f"{role} {name!r} has a different label for every sample")
        if name in tested and len(distinct := pd.unique(np.ravel(variable))) < 2:
            raise InputError(f"{role} {name!r} is constant: every sample has {distinct[0]}")


def _fault(x: Array, blocks: Iterable[Array]) -> str:
    try:
        Design(len(x), x, np.hstack([x[:, :0], *blocks]))
    except InputError as error:
        return str(error)
    return ""


def _check_estimable(tested: Tested, covariates: dict[str, Array]) -> None:
    """Name the empty group, or the covariate that determines x."""
    if not (fault := _fault(tested.columns, covariates.values())):
        return
    if not tested.contrasts and tested.levels and not (filled := tested.columns.any(axis=0)).all():
        raise InputError(f"{tested.name!r} cannot be tested: no sample has {tested.levels[filled.argmin()]}")
    for name, block in covariates.items() if not _fault(tested.columns, []) else ():
        if own := _fault(tested.columns, [block]):
            raise InputError(f"{tested.name!r} cannot be tested while adjusting for {name!r}: {own}")
    raise InputError(f"{tested.name!r} cannot be tested: {fault}")
