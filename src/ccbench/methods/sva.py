"""Iteratively reweighted surrogate variable analysis."""

from collections.abc import Callable

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import regress
from ccbench.methods.components import principal_components
from ccbench.methods.options import Iterations
from ccbench.methods.weighted import weighted_components
from ccbench.stats.lfdr import local_fdr
from ccbench.stats.linalg import Array, column_sum_squares
from ccbench.study import Factors, Progress, Study


def reweighted(study: Study, k: int, *, iterations: Iterations = 5) -> Factors:
    """Take components of the genes that respond to the factors and not to x, for a set number of rounds."""
    return reweight(study, k, iterations)


def reweight(
    study: Study,
    k: int,
    iterations: int,
    settled: Callable[[Array], bool] | None = None,
    first_power: float = 1,
) -> Factors:
    """Alternate gene weights and factors for `iterations` rounds, or until the weights have `settled`.

    The first round raises each gene's chance of not responding to x to `first_power`.
    """
    factors = principal_components(study, k, True)[1]
    rounds, converged = 0, factors.shape[1] == 0
    while rounds < iterations and not converged:
        rounds += 1
        free_of_x, free_of_factors = null_chances(study, factors)
        if not free_of_x.any():
            raise FitError("every gene seems to respond to x, so SVA has none to estimate its factors from")
        weights = free_of_x ** (first_power if rounds == 1 else 1) * (1 - free_of_factors)
        if not weights.any():
            note = "No gene responds to the factors alone, so none was used."
            return Factors(factors[:, :0], Progress(rounds, dropped=k, notes=(note,)))
        factors = weighted_components(study, weights, k)
        converged = settled is not None and settled(weights)
    return Factors(factors, Progress(rounds, converged if settled else None, dropped=k - factors.shape[1]))


def null_chances(study: Study, factors: Array) -> tuple[Array, Array]:
    """Each gene's local FDR for x given the factors, and for the factors without x."""
    regression = regress(study, factors)
    n_factors, n_tested = len(regression.on_factors), len(regression.on_tested)
    if n_factors == 0:
        raise FitError("SVA's factors only repeat the known covariates")
    by_x, by_factors = column_sum_squares(regression.on_tested), column_sum_squares(regression.on_factors)
    noise, df = regression.residual_sum_squares, regression.df
    f_x = by_x / noise * (df / n_tested)
    f_factors = by_factors / (noise + by_x) * ((df + n_tested) / n_factors)
    return local_fdr(f_x, n_tested, df), local_fdr(f_factors, n_factors, df + n_tested)
