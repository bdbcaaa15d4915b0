"""BCconf: regress the uncorrected effects on the loadings, allowing for the noise in the loadings."""

import numpy as np
from scipy import special

from ccbench.methods.adjusted_test import floored_residuals
from ccbench.methods.components import principal_components
from ccbench.stats.linalg import column_sum_squares
from ccbench.stats.regression import t_pvalues
from ccbench.study import Fit, Progress, Study

_WEAKEST_FACTOR = 1.1  # as a multiple of the noise's eigenvalue


def bcconf(study: Study, k: int) -> Fit:
    """Lowers K while the last factor is too close to the noise for the correction to hold."""
    df = study.residual_df
    values, components = principal_components(study, k, True)
    noise_level = (study.residual_sum_squares().sum() - np.cumsum(values)) / (df - 1 - np.arange(values.size))
    k_used = int(np.max(np.flatnonzero(values >= _WEAKEST_FACTOR * noise_level) + 1, initial=0))
    components = components[:, :k_used] * np.sqrt(df)

    loadings = study.project(components) / df
    residual = study.residual_sum_squares() - df * column_sum_squares(loadings)
    variance = floored_residuals(study, residual) / (df - k_used)
    length = study.tested_length()
    uncorrected = study.design_coordinates()[-1] / length
    weighted = loadings / variance
    information = weighted @ loadings.T - study.n_genes / df * np.eye(k_used)
    slopes = np.linalg.solve(information, weighted @ uncorrected)

    effect = uncorrected - slopes @ loadings
    se = np.sqrt(variance * (length**-2 + slopes @ slopes / df))
    note = f"Only {k_used} of the {k} factors stand out from the noise, so K was lowered."
    return Fit(
        effect,
        se,
        effect / se,
        t_pvalues(effect / se, df - k_used),
        df=df - k_used,
        factors=components + study.tested * slopes,
        k_used=k_used,
        progress=Progress(dropped=k - k_used, notes=(note,) if k_used < k else ()),
        diagnostics={"confounding_p": special.chdtrc(k_used, slopes @ slopes * length**2)} if k_used else {},
    )
