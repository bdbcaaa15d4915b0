"""Find exact or nearly exact linear relations in a matrix, which a regression would seize on."""

import numpy as np

from ccbench.stats.linalg import Array, eigenpairs_beside, orthonormalise

# Shares of an eigenvalue quantile, after allowing for sampling. Untouched real matrices stay above 0.4
# of the lower quartile; factors that were removed before a rank transform come back at 0.05 to 0.3.
_LOW_BESIDE_QUARTILE = 0.3
_LOW_BESIDE_MEDIAN = 0.01
_ROUNDING, _SINGLE_ROUNDING = 1e-12, 1e-5


def is_present(eigenvalues: Array) -> Array:
    """A mask of the eigenvalues that are more than rounding error."""
    return eigenvalues > _ROUNDING * eigenvalues.max()


def is_resolved(eigenvalues: Array) -> bool:
    """Whether single precision gives even the smallest of them to within a percent."""
    return bool(eigenvalues.min() > _SINGLE_ROUNDING * eigenvalues.max())


def may_have_empty_directions(values: Array, cross: Array, tested: Array) -> bool:
    """Whether `empty_directions` could find any, judged in single precision for genes of unit length.

    `values` are the ascending eigenvalues beside the whole design, and `cross` holds the products of those
    axes' coordinates with the `tested` ones. Eigenvalues interlace, so these bound the limits that hold
    once the tested directions are added.
    """
    n_tested, n_genes = tested.shape
    limit = max(*_low_limits(np.append(values, [n_genes] * n_tested), n_genes), _SINGLE_ROUNDING * values[-1])
    if values[0] <= limit:
        return True
    return bool(np.linalg.eigvalsh(tested @ tested.T - cross.T / (values - limit) @ cross)[0] <= limit)


def empty_directions(gram: Array, null_basis: Array, n_genes: int) -> Array:
    """Directions among the samples, beside the covariates, along which the genes barely vary.

    Copied samples and factors that were regressed out leave these. A contrast along one holds neither
    noise nor effect, so the regression would end up testing rounding error.
    """
    values, vectors = eigenpairs_beside(gram, null_basis)
    doubtful, certain = _low_limits(values[is_present(values)], n_genes)
    low = values <= max(doubtful, certain)
    values, directions = values[low], vectors[:, low]
    # A direction may be low only because its samples are the least noisy, and those are worth keeping.
    quietness = np.minimum(np.diagonal(gram) @ directions**2 / np.median(np.diagonal(gram)), 1)
    return directions[:, values <= np.maximum(doubtful * quietness, certain)]


def copy_directions(expression: Array, null_basis: Array) -> Array:
    """The differences between identical samples: the empty directions that even a few genes reveal."""
    first_seen: dict[bytes, int] = {}
    originals = np.array([first_seen.setdefault(row.tobytes(), i) for i, row in enumerate(expression)])
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    differences = np.zeros((len(originals), copies.size))
    differences[copies, np.arange(copies.size)] = 1
    differences[originals[copies], np.arange(copies.size)] = -1
    return orthonormalise(np.column_stack([null_basis, differences]))[0][:, null_basis.shape[1] :]


def smallest_ridge(eigenvalues: Array, df: int, n_genes: int) -> float:
    """A penalty that stops genes from predicting each other exactly, where they are few and obey a relation.

    Centring each sample, or removing factors, makes a gene a combination of the rest, effect and all.
    """
    present = eigenvalues[is_present(eigenvalues)]
    if present.size == df < n_genes:
        return 0.0
    if present.size == n_genes and present.min() > max(_low_limits(present, df)):
        return 0.0
    return float(np.median(present))


def _low_limits(values: Array, n_vectors: int) -> tuple[float, float]:
    """Eigenvalues of a Gram matrix below the first are doubtful, and below the second not from sampling."""
    quartile, median = np.quantile(values, [0.25, 0.5], method="lower")
    edge = (1 - np.sqrt(values.size / n_vectors)) ** 2  # Marchenko and Pastur's lowest, for unit noise
    certain = max(edge * _LOW_BESIDE_MEDIAN * median, _ROUNDING * values.max())
    return edge * _LOW_BESIDE_QUARTILE * quartile, certain


def count_standing_out(leading: Array, trace: float, size: int, n_genes: int) -> int:
    """How many leading eigenvalues of a Gram matrix of `size` rows pass the edge that noise would reach."""
    later = size - 1 - np.arange(leading.size)
    noise = (trace - np.cumsum(leading)) / later
    return int(np.argmin(np.append(leading > noise * (1 + np.sqrt(later / n_genes)) ** 2, False)))
