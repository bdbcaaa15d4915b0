"""voom: log counts with a precision weight each, and limma's moderated test."""

from dataclasses import replace

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import regress
from ccbench.methods.options import Iterations
from ccbench.methods.sva import reweighted
from ccbench.stats.least_squares import solve, with_weights
from ccbench.stats.linalg import Array
from ccbench.stats.lowess import lowess
from ccbench.stats.moderation import moderate
from ccbench.stats.regression import Estimates
from ccbench.stats.tmm import tmm_factors
from ccbench.study import Factors, Fit, Matrix, Study, shared

_FEWEST_GENES = 20


def voom(study: Study) -> Fit:
    """Corrects for no hidden factor. Effects are in log2, between TMM-scaled libraries."""
    return replace(weighted_test(study, Factors(np.empty((study.n_samples, 0)))), factors=None, k_used=None)


def voom_svaseq(study: Study, k: int, *, iterations: Iterations = 5) -> Fit:
    """With SVA's factors of the log counts, which are scaled first so that no factor is spent on depth."""
    counts, sizes = _libraries(study.matrix)
    logs = Study(np.log1p(counts * (sizes.mean() / sizes[:, None])), study.design)
    if 0 < logs.degenerate_genes().mean() < 1:
        logs = logs.genes(~logs.degenerate_genes())
    logs.check_genes()
    return weighted_test(study, reweighted(logs, k, iterations=iterations))


def weighted_test(study: Study, factors: Factors) -> Fit:
    """Weight each log count by the mean-variance curve at its fitted value, given the factors."""
    logs = Study(_log_cpm(study.matrix), study.design)
    fitted = regress(logs, factors.values)
    variance = fitted.residual_sum_squares / fitted.df
    counts, sizes = _libraries(study.matrix)
    to_count = np.log2((sizes + 1) / 1e6)
    seen = counts.any(axis=0)
    curve = lowess(logs.means()[seen] + to_count.mean(), variance[seen] ** 0.25)
    if curve[1].min() <= 0:
        raise FitError("voom's curve of variance against mean falls to 0; filter out rarely seen genes")
    expected = fitted.basis @ (fitted.basis.T @ logs.expression)
    expected += to_count[:, None]
    weights = np.interp(expected, *curve)
    for step in (np.square, np.square, np.reciprocal):
        step(weights, out=weights)

    plain = Estimates.from_coordinates(fitted.on_tested, fitted.triangle, variance, fitted.df)
    estimates = solve(with_weights(logs.expression, weights, fitted.basis), fitted.triangle, plain)
    variance, df, prior_variance, prior_df = moderate(estimates.variance, fitted.df)
    dropped = factors.progress.dropped + factors.values.shape[1] - fitted.kept.size
    return Fit.of(
        estimates._replace(variance=variance, df=df),
        factors=factors.values[:, fitted.kept],
        k_used=fitted.kept.size,
        progress=replace(factors.progress, dropped=dropped),
        diagnostics={"prior_variance": prior_variance, "prior_df": prior_df},
    )


@shared
def _libraries(matrix: Matrix) -> tuple[Array, Array]:
    """The counts, and each sample's effective library size."""
    if matrix.whitening is not None:
        raise FitError("voom needs independent samples, so it cannot allow for repeated subjects")
    counts = np.asarray(matrix.counts, dtype=float).view()
    if matrix.missing is not None or not np.isfinite(counts).all():
        raise FitError("voom needs every count, and some are missing")
    if counts.min() < 0 or not counts.any(axis=1).all():
        raise FitError("voom needs counts of 0 or more, and some reads in every sample")
    if np.count_nonzero(counts.any(axis=0)) < _FEWEST_GENES:
        raise FitError(f"voom needs {_FEWEST_GENES} genes to fit its curve of variance against mean")
    return counts, counts.sum(axis=1) * tmm_factors(counts)


@shared
def _log_cpm(matrix: Matrix) -> Matrix:
    counts, sizes = _libraries(matrix)
    logs = counts + 0.5
    logs *= 1e6 / (sizes[:, None] + 1)
    return Matrix(np.log2(logs, out=logs))
