"""From a user's matrix and sample sheet to a `Study`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.blocks import filled_block, processing_blocks
from ccbench.data.columns import Columns, code_design
from ccbench.data.controls import control_mask
from ccbench.data.correlation import some_genes
from ccbench.data.inputs import files_among, join_inputs
from ccbench.data.joining import Joined, dropped
from ccbench.data.options import DesignOptions
from ccbench.data.prepared import Prepared
from ccbench.data.preprocessing import Preprocessed, describe_reasons, preprocess
from ccbench.data.repeats import Repeats, model_repeats
from ccbench.data.replicates import undeclared_repeats
from ccbench.data.roles import Roles, read_design
from ccbench.data.subjects import Rows, Units
from ccbench.data.tested import Tested
from ccbench.data.variables import doubtful_labels, levels_of
from ccbench.errors import InputError
from ccbench.io.limits import check_analysis_size
from ccbench.options import takes
from ccbench.stats.linalg import Array
from ccbench.study import Design, Matrix, Study

__all__ = ["Prepared", "prepare"]


@takes(DesignOptions)
def prepare(expression: Any, samples: Any = None, *, asked: DesignOptions) -> Prepared:
    """Join, check, code and preprocess. `ccbench.associate` describes the arguments."""
    joined, test = join_inputs(expression, samples, asked.test, asked)
    notes = list(joined.notes)
    roles, sheet = read_design(joined, test, asked, notes)
    values, sheet = _usable_samples(joined, sheet, roles.modelled, notes)
    check_analysis_size(*values.shape)
    columns = code_design(roles, sheet, asked.reference, asked.contrast)
    processed = preprocess(
        values, asked.transform, columns.unrelated, kind=joined.kind, groups=columns.groups
    )
    repeats = _repeats(processed, sheet, roles, columns, asked.independent)
    processing = [*processed.notes, *repeats.notes]
    notes += processing

    rows, reasons, tested = repeats.rows, processed.reasons, columns.tested
    tested = tested and replace(tested, columns=tested.columns[rows.units.first_sample])
    controls = control_mask(asked.controls, joined.genes, notes)
    study = Study(
        _matrix(processed, rows),
        _design(sheet, roles, tested, repeats),
        controls=None if controls is None else controls[reasons == ""],
    )
    values, missing = processed.values, processed.missing
    if (degenerate := study.degenerate_genes()).any():
        reasons[np.flatnonzero(reasons == "")[degenerate]] = "determined by the design"
        if degenerate.all():
            raise InputError(f"no gene can be tested ({describe_reasons(reasons)})")
        study = study.genes(~degenerate)
        values = study.expression if roles.subject is None else values[:, ~degenerate]
        missing = None if missing is None else missing[:, ~degenerate]
    if left_out := np.count_nonzero(reasons != ""):
        notes.append(f"{left_out:,} genes were left out ({describe_reasons(reasons)}).")
    if repeated := np.count_nonzero(joined.genes.duplicated()):
        notes.append(f"{repeated:,} rows repeat an earlier gene ID; each row is analysed on its own.")

    adjusted = roles.model.columns(roles.adjusted)
    settings = {
        "test": tested and tested.description,
        "formula": asked.formula,
        "adjust": {name: _kind(sheet[name]) for name in adjusted},
        "confounders": {name: _kind(sheet[name]) for name in roles.confounders},
        "subject": roles.subject,
        "correlation": repeats.correlation,
        "kind": joined.kind,
        "transform": processed.transform,
    } | ({} if controls is None else {"controls": joined.genes[controls].tolist()})
    return Prepared(
        study=study, genes=joined.genes, annotation=joined.annotation, reasons=reasons,
        all_samples=joined.all_samples, samples=sheet, rows=rows,
        sheet=rows.units.sheet(sheet, [roles.subject or "", *roles.deciding]),
        sample_values=values, sample_missing=missing, tested=tested, adjusted=tuple(adjusted),
        terms=tuple(map(":".join, roles.adjusted)), typed=(*roles.modelled, *roles.confounders),
        blocks=repeats.blocks, clusters=repeats.clusters, transform=processed.transform,
        processing=tuple(processing), settings=settings,
        notes=tuple(notes), warnings=(*_odd_levels(sheet, tested), *repeats.warnings),
        inputs=files_among(expression, samples, asked.controls if isinstance(asked.controls, Path) else None),
    )  # fmt: skip


def _usable_samples(
    joined: Joined, sheet: pd.DataFrame, used: list[str], notes: list[str]
) -> tuple[Array, pd.DataFrame]:
    """Drop samples that lack a design value."""
    usable = np.ones(len(sheet), dtype=bool)
    for name in used:
        if (lost := usable & sheet[name].isna().to_numpy()).any():
            notes.append(dropped(sheet.index[lost], f"with no value of {name}"))
            usable &= ~lost
    if usable.sum() < 3:
        raise InputError(
            f"only {usable.sum()} samples can be used, and 3 are needed. {' '.join(notes)}".strip()
        )
    return joined.matrix if usable.all() else joined.matrix[usable], sheet[usable]


def _repeats(
    processed: Preprocessed, sheet: pd.DataFrame, roles: Roles, columns: Columns, independent: bool
) -> Repeats:
    if roles.subject is not None:
        keys = sheet[list(dict.fromkeys([roles.subject, *roles.deciding]))]
        some = some_genes(processed.values, processed.missing)
        return model_repeats(some, keys, columns.tested, columns.covariates)
    warnings = []
    if columns.tested is not None and not independent:
        design = np.hstack([columns.covariates, columns.tested.columns])
        warnings = undeclared_repeats(
            some_genes(processed.values, processed.missing, 500), sheet, roles, design
        )
    each_alone = Rows(Units(np.arange(len(sheet))))
    return Repeats(each_alone, columns.covariates, np.zeros(len(sheet), dtype=int), warnings=warnings)


def _matrix(processed: Preprocessed, rows: Rows) -> Matrix:
    values, missing = rows.units.observed_mean(processed.values, processed.missing)
    counts = None if processed.counts is None else rows.units.total(processed.counts)
    return Matrix(
        rows.weighting.apply(values), missing=missing, counts=counts, whitening=rows.weighting.matrix
    )


def _design(sheet: pd.DataFrame, roles: Roles, tested: Tested | None, repeats: Repeats) -> Design:
    for name in roles.confounders:
        if sheet[name].isna().all():
            raise InputError(f"the confounder {name!r} has no values")
    rows, recorded = repeats.rows, processing_blocks(sheet, roles.confounders, roles.modelled)
    return Design(
        len(repeats.covariates),
        None if tested is None else rows.weighting.apply(tested.columns),
        rows.weighting.apply(repeats.covariates),
        contrasts=None if tested is None else tested.contrasts,
        confounders=[rows.from_samples(filled_block(sheet[name])) for name in roles.confounders],
        processing={name: rows.from_samples(block) for name, block in recorded.items()},
    )


def _kind(variable: pd.Series) -> str:
    return f"{len(levels_of(variable))} levels" if levels_of(variable) else "numeric"


def _odd_levels(sheet: pd.DataFrame, tested: Tested | None) -> list[str]:
    found = []
    for name in tested.variables if tested else ():
        if levels_of(cells := sheet[name]):
            if len(lone := cells[~cells.duplicated(keep=False)]):
                found.append(f"Only one sample has the level {lone.iloc[0]!r} of {name}. Is it misspelled?")
            if codes := [label for label in doubtful_labels(cells) if label.lower() != "null"]:
                found.append(f"{codes[0]!r} is a level of {name}. If it means missing, use --sheet-missing.")
    return found
