"""Which column of the sample sheet plays which part, and reading those columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.coding import Term
from ccbench.data.formula import Model, parse_formula
from ccbench.data.joining import Joined
from ccbench.data.labels import matching
from ccbench.data.options import EVERY_COLUMN, DesignOptions, contrast_pairs
from ccbench.data.variables import (
    Kind,
    check_quantity,
    find_columns,
    interpret,
    levels_of,
    likeliest,
    without_codes,
    written,
)
from ccbench.errors import InputError, unknown


@dataclass(frozen=True)
class Roles:
    """With or without a formula, the design is a list of terms, of which some are tested."""

    model: Model
    tested: list[Term]
    confounders: list[str]
    subject: str | None

    @property
    def adjusted(self) -> list[Term]:
        return [term for term in self.model.terms if term not in self.tested]

    @property
    def modelled(self) -> list[str]:
        """The columns in which a sample needs a value."""
        subjects = [] if self.subject is None else [self.subject]
        return list(dict.fromkeys([*self.model.columns([*self.tested, *self.adjusted]), *subjects]))

    @property
    def deciding(self) -> list[str]:
        """The columns of the tested terms, and of the terms that interact with them."""
        tested = set(self.model.columns(self.tested))
        terms = [term for term in self.adjusted if tested & set(self.model.columns([term]))]
        return self.model.columns([*self.tested, *terms])


def read_design(
    joined: Joined, test: str | None, asked: DesignOptions, notes: list[str]
) -> tuple[Roles, pd.DataFrame]:
    """Return the roles, and the sheet with the columns in use as floats or categoricals."""
    sheet = without_codes(joined.sheet, asked.sheet_missing)
    roles = _find_roles(joined, sheet, test, asked)
    kinds: dict[str, Kind] = {
        c: "labels" for v in roles.model.variables.values() if v.as_levels for c in v.columns
    }
    if roles.subject is not None:
        kinds[roles.subject] = "labels"
    tested = roles.model.columns(roles.tested)
    compared = bool(contrast_pairs(asked.contrast))
    if len(tested) == 1 and (compared or (asked.reference is not None and asked.formula is None)):
        kinds[tested[0]] = "categorical" if compared else "labels"  # other levels only add samples
    categorical, numeric = find_columns(asked.categorical, sheet), find_columns(asked.numeric, sheet)
    for name in numeric:
        if name in categorical or name in kinds:
            raise InputError(f"{name!r} cannot be both numeric and a column of labels")
        kinds[name] = "numeric"
    for name in categorical:
        kinds[name] = "categorical"
    for name in dict.fromkeys([*roles.modelled, *roles.confounders, *kinds]):
        cells, kind = sheet[name], kinds.get(name, "auto")
        if name not in roles.modelled and kind == "auto":
            sheet[name] = likeliest(cells, asked.decimal)
            continue
        sheet[name] = variable = interpret(cells, kind, asked.decimal)
        if kind == "auto" and not levels_of(variable):
            check_quantity(variable, cells)
        if levels_of(variable) and written(cells)[variable.notna()].nunique() > variable.nunique():
            notes.append(
                f"Labels of {name} that differ only in letter case or a stray mark were taken as one level."
            )
    return roles, sheet


def _find_roles(joined: Joined, sheet: pd.DataFrame, test: str | None, asked: DesignOptions) -> Roles:
    subject = None if asked.subject is None else find_columns([asked.subject], sheet)[0]
    if asked.formula is None:
        model = Model()
        model.add_columns(find_columns([] if test is None else [test], sheet))
        tested = list(model.terms)
    else:
        model = parse_formula(asked.formula, sheet.columns)
        tested = _tested_terms(model, test, list(sheet.columns))
    every = sheet.columns.difference(joined.id_columns, sort=False)
    adjust = every if asked.adjust is EVERY_COLUMN else asked.adjust
    adjusted = _named_columns(adjust, sheet, "covariate", joined.by_position)
    known = _named_columns(asked.confounders, sheet, "confounder", joined.by_position)
    for role, names in (
        ("adjusted for", adjusted),
        ("a known confounder", known),
        ("the subject", [subject]),
    ):
        for term in tested:
            if len(term) == 1 and (name := model.columns([term])[0]) in names:
                raise InputError(f"{name!r} cannot be both tested and {role}")
    model.add_columns(adjusted)
    model.terms = [term for term in model.terms if term != (subject,)]
    return Roles(model, tested, known, subject)


def _tested_terms(model: Model, test: str | None, columns: list[str]) -> list[Term]:
    """The terms that `test` names. A column's name also names the one transform of it, such as a spline."""
    names = [":".join(term) for term in model.terms]
    if test is None:
        raise InputError(f"name the formula's term to test in --test: {', '.join(names) or 'it has none'}")
    wanted = Model()
    wanted.add_columns(matching(test, columns)[:1])
    found = []
    for term in wanted.terms or parse_formula(test, columns).terms:
        same = [each for each in model.terms if set(each) == set(term)] or [
            each for each in model.terms if len(each) == len(term) and set(model.columns([each])) == set(term)
        ]
        if not same:
            raise InputError(unknown("term of the formula", ":".join(term), names))
        found += same
    if not found:
        raise InputError(unknown("term of the formula", test, names))
    return list(dict.fromkeys(found))


def _named_columns(wanted: Any, sheet: pd.DataFrame, stem: str, by_position: bool) -> list[str]:
    """Resolve column names, or add an array's columns to the sheet under new ones."""
    is_array = isinstance(wanted, np.ndarray) and wanted.dtype.kind in "biuf"
    if not is_array and not isinstance(wanted, pd.DataFrame | pd.Series):
        return find_columns(wanted, sheet)
    columns = pd.DataFrame(wanted)
    if not by_position or len(columns) != len(sheet):
        raise InputError(f"give each {stem} as a column's name or, with a plain array, as a row per sample")
    names = [f"{stem} {number + 1}" for number in range(columns.shape[1])]
    sheet[names] = columns.set_axis(sheet.index)
    return names
