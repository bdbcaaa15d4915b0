"""How strongly each estimated factor goes with each column of the sample sheet."""

import numpy as np
import pandas as pd

from ccbench.data.blocks import descriptive
from ccbench.data.variables import design_columns
from ccbench.stats.linalg import column_sum_squares, orthonormalise
from ccbench.stats.regression import f_pvalues

COLUMNS = ["factor", "variable", "n", "df", "r2", "adjusted_r2", "f", "p"]


def factor_associations(factors: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Regress each factor on each numeric column, and compare it between the levels of each other one.

    The two frames have the same rows. Each column uses the samples for which it is known. Columns that are
    constant, unreadable, or labels of nearly one sample each (such as IDs) are left out.
    """
    tables = []
    for name, cells in sheet.items():
        if (variable := descriptive(cells)) is None:
            continue
        known, n = variable.notna().to_numpy(), variable.count()
        design = design_columns(variable[known]).to_numpy()
        basis = orthonormalise(design - design.mean(axis=0))[0]
        values = factors.to_numpy()[known]
        values = values - values.mean(axis=0)
        df, residual_df = basis.shape[1], n - 1 - basis.shape[1]
        with np.errstate(divide="ignore", invalid="ignore"):
            r2 = np.minimum(column_sum_squares(basis.T @ values) / column_sum_squares(values), 1)
            f = r2 / (1 - r2) * residual_df / df
        adjusted = 1 - (1 - r2) * (n - 1) / residual_df
        columns = factors.columns, name, n, df, r2, adjusted, f, f_pvalues(f, df, residual_df)
        tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
