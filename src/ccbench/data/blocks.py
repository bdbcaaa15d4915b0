"""Any column of the sample sheet as numbers, to describe factors and patterns by. It enters no model."""

import numpy as np
import pandas as pd

from ccbench.data.column_names import names_processing
from ccbench.data.variables import design_columns, levels_of, likeliest
from ccbench.errors import InputError
from ccbench.stats.linalg import Array


def descriptive(cells: pd.Series, settled: bool = False) -> pd.Series | None:
    """A column as numbers or levels. None if it is constant, unreadable, or labels of about a sample each."""
    try:
        variable = cells if settled else likeliest(cells)
    except InputError:
        return None
    known, levels = variable.count(), len(levels_of(variable))
    most_levels = known - 1 if settled else max(known / 2, 2)
    return variable if variable.nunique() > 1 and known >= 3 and levels <= most_levels else None


def filled_block(variable: pd.Series) -> Array:
    """The variable's design columns. A missing cell takes their means, and so explains nothing."""
    columns = design_columns(variable).to_numpy()
    return np.where(np.isnan(columns), np.nanmean(columns, axis=0), columns)


def processing_blocks(sheet: pd.DataFrame, declared: list[str], modelled: list[str]) -> dict[str, Array]:
    """The recorded processing variables that the model leaves out: the `declared`, and those named so."""
    blocks = {}
    for name, cells in sheet.items():
        if name not in modelled and (name in declared or names_processing(name)):
            variable = descriptive(cells, settled=name in declared)
            if variable is not None and (name in declared or variable.count() > len(variable) / 2):
                blocks[name] = filled_block(variable)
    return blocks
