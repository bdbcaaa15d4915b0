"""Principal components of a study's residuals, the start of most methods."""

from ccbench.stats.linalg import Array, residualise_gram, top_eigenpairs
from ccbench.study import Factors, Progress, Study, shared

_SMALLEST_EIGENVALUE_SHARE = 1e-12  # below this an eigenvector is rounding error


def components_of(gram: Array, k: int, basis: Array | None = None) -> tuple[Array, Array]:
    """The top `k` eigenpairs of a Gram matrix, or its rank if that is less, after removing `basis`."""
    values, vectors = top_eigenpairs(gram if basis is None else residualise_gram(gram, basis), k)
    real = values > _SMALLEST_EIGENVALUE_SHARE * abs(gram.trace())
    return values[real], vectors[:, real]


@shared
def principal_components(study: Study, k: int, supervised: bool) -> tuple[Array, Array]:
    """The top eigenvalues and eigenvectors of the residual Gram matrix: `k`, or its rank if that is less.

    Residuals are on the covariates, and on x too if `supervised`.
    """
    return components_of(study.gram(), k, study.basis if supervised else study.null_basis)


def direct_factors(values: Array, k: int) -> Factors:
    """The answer of a method that does not iterate, and that was asked for `k` factors."""
    return Factors(values, Progress(dropped=k - values.shape[1]))
