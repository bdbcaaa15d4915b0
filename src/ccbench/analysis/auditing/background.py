"""The user's matrix without the real effect of x, on which the audit plants its own.

Subtracting the fitted effect would take the noise along x away with it. A small study would then look too
quiet, and a method could find the one direction in which no gene varies. So new noise is put in its place.
"""

import numpy as np

from ccbench.methods.adjusted_test import least_squares
from ccbench.methods.choose_k import choose_k
from ccbench.methods.components import principal_components
from ccbench.simulation.thinning import thin
from ccbench.stats.counts import size_factors
from ccbench.stats.linalg import Array, column_sum_squares, unwhiten, whiten
from ccbench.stats.moderation import moderate
from ccbench.study import Matrix, Study


def values_without_effect(study: Study, rng: np.random.Generator) -> Array:
    """On the analysed scale, unwhitened."""
    return unwhiten(study.expression + _change(study, rng), study.matrix.whitening)


def counts_without_effect(study: Study, rng: np.random.Generator) -> Array:
    """The counts, thinned until no gene goes with x more than by chance."""
    counts, whitening = study.matrix.counts, study.matrix.whitening
    assert counts is not None
    # The analysed scale has a larger prior count, which understates the changes of rare genes.
    logs = np.log2(counts / size_factors(counts)[0][:, None] + 0.5)
    change = _change(Study(Matrix(whiten(logs, whitening)), study.design), rng)
    return thin(counts, unwhiten(change, whitening), rng)


def _change(study: Study, rng: np.random.Generator) -> Array:
    """What to add to the matrix: along x, a draw of what the residuals predict, less what is there."""
    plain = least_squares(study, np.empty((study.n_samples, 0)))[0]
    real = study.design.in_basis(study.tested_basis) @ np.nan_to_num(plain.effect).T
    df, total = study.residual_df, study.residual_sum_squares()

    count = min(choose_k(study, "auto", 0), df // 2)
    loadings = study.project(principal_components(study, count, True)[1])
    noise = np.maximum(total - column_sum_squares(loadings), 0) / (df - len(loadings))
    is_shared = np.clip(1 - np.mean(noise / total) / np.mean(loadings**2 / total, axis=1), 0, 1)
    scores = rng.standard_normal((len(real), len(loadings))) / np.sqrt(df)
    noise *= np.nan_to_num(plain.variance * df / total, nan=1)  # filled holes are too quiet
    variance, noise_df, *_ = moderate(noise, float(df - len(loadings)), study.means())
    spread = np.sqrt(np.outer(1 + scores**2 @ is_shared, variance))
    drawn = (scores * is_shared) @ loadings + spread * rng.standard_t(np.minimum(noise_df, 1e6), real.shape)
    return study.tested_basis @ (drawn - real)
