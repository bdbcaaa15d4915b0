"""Covariates with which least squares comes close to `logo`."""

import numpy as np

from ccbench.methods.logo.rotation import Rotation
from ccbench.methods.logo.spectrum import count_standing_out
from ccbench.stats.linalg import Array, orthonormalise

_MOST_AXES = 50


def equivalent_factors(rotation: Rotation, contrast: Array, df_per_axis: int) -> Array:
    """The leading residual axes, tilted towards x so that least squares uses `contrast`."""
    values, n_genes = rotation.eigenvalues, rotation.residual.shape[1]
    order = np.argsort(-values)[: min(rotation.df // df_per_axis, n_genes // 20, _MOST_AXES)]
    # An axis of mere noise would take more than its share of every gene's residual.
    leading = rotation.residual_basis[
        :, order[: count_standing_out(values[order], values.sum(), rotation.df, n_genes)]
    ]
    slopes = rotation.tested_basis - contrast
    axes = orthonormalise(np.column_stack([leading, slopes]))[0]
    return np.column_stack([axes + rotation.tested_basis @ (slopes.T @ axes), rotation.empty])
