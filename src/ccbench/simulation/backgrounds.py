"""Backgrounds: the samples x genes matrices into which effects are planted."""

import numpy as np
from scipy import special

from ccbench.stats.linalg import Array, column_sum_squares, residualise_gram, top_eigenpairs

# A population model, so a small background is like a subsample of a large one. The three constants are set so
# that at 375 x 13,120 the top 1, 10 and 20 PCs hold about 12%, 41% and 49%, as published for GEUVADIS.
_FACTOR_SHARES = 0.47 * (np.arange(1, 201) + 1.2) ** -1.52
_NOISE_DF = 7  # excess kurtosis 2, as in the residuals of real tumours
_GENE_LOG_VARIANCE_SD = 0.4
_SAMPLE_LOG_SCALE_SD = 0.22


def standardise(values: Array) -> Array:
    """Give each column mean 0 and sd 1, in place, and return the sds that it had."""
    values -= values.mean(axis=0)
    sd = np.sqrt(column_sum_squares(values) / (len(values) - 1))
    values /= sd
    return sd


def synthetic_background(n_samples: int, n_genes: int, rng: np.random.Generator) -> Array:
    """A GEUVADIS-like matrix with standardised genes: power-law factors, and heavy-tailed, uneven noise."""
    background = factor_model(n_samples, n_genes, rng)
    standardise(background)
    return background


def factor_model(n_samples: int, n_genes: int, rng: np.random.Generator) -> Array:
    """The same before standardising: each gene's variance is 1 on average."""
    scores = rng.standard_normal((n_samples, _FACTOR_SHARES.size)) * np.sqrt(_FACTOR_SHARES)
    background = rng.standard_t(_NOISE_DF, (n_samples, n_genes))
    noise_variance = (1 - _FACTOR_SHARES.sum()) * (_NOISE_DF - 2) / _NOISE_DF
    background *= np.sqrt(noise_variance * _unit_mean_lognormal(_GENE_LOG_VARIANCE_SD, n_genes, rng))
    background *= np.sqrt(_unit_mean_lognormal(2 * _SAMPLE_LOG_SCALE_SD, n_samples, rng))[:, None]
    background += scores @ rng.standard_normal((_FACTOR_SHARES.size, n_genes))
    return background


def _unit_mean_lognormal(log_sd: float, size: int, rng: np.random.Generator) -> Array:
    return rng.lognormal(-(log_sd**2) / 2, log_sd, size)


def rank_normalise(matrix: Array) -> Array:
    """Map each gene's ranks to normal quantiles; drop constant genes and all but one of any ranked alike."""
    from scipy.stats import rankdata  # slow to import, and fitting jobs never get here

    ranks = rankdata(matrix[:, np.ptp(matrix, axis=0) > 0], axis=0)
    centred = (ranks - (len(ranks) + 1) / 2).T
    first_sign = np.sign(centred[np.arange(len(centred)), np.argmax(centred != 0, axis=1)])
    # Adding 0.0 turns -0.0 into 0.0, so that a gene and its mirror image have the same bytes.
    first_seen: dict[bytes, int] = {}
    for index, (gene, sign) in enumerate(zip(centred, first_sign, strict=True)):
        first_seen.setdefault((gene * sign + 0.0).tobytes(), index)
    normal = special.ndtri((ranks[:, list(first_seen.values())] - 0.5) / len(ranks))
    standardise(normal)
    return normal


def subsample(matrix: Array, n_samples: int, n_genes: int, rng: np.random.Generator) -> Array:
    """Draw samples and genes without replacement, all of them where there are too few, and standardise."""
    rows = matrix[np.sort(rng.permutation(len(matrix))[:n_samples])]
    varying = np.flatnonzero(np.ptp(rows, axis=0) > 0)  # ties can leave a gene constant in a few samples
    background = np.take(rows, np.sort(rng.permutation(varying)[:n_genes]), axis=1)
    standardise(background)
    return background


def draw_background(source: str | Array, n_samples: int, n_genes: int, rng: np.random.Generator) -> Array:
    """Draw from "synthetic", from "noise" (independent standard normals), or from a real matrix."""
    if not isinstance(source, str):
        return subsample(source, n_samples, n_genes, rng)
    if source == "noise":
        return rng.standard_normal((n_samples, n_genes))
    assert source == "synthetic"
    return synthetic_background(n_samples, n_genes, rng)


def leading_components(background: Array, count: int) -> tuple[Array, Array]:
    """The top eigenvalues and unit eigenvectors (samples x `count`) of the centred Gram matrix."""
    constant = np.full((len(background), 1), len(background) ** -0.5)
    return top_eigenpairs(residualise_gram(background @ background.T, constant), count)
