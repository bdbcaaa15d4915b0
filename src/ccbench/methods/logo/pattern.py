"""How much of x the structure that genes share explains, and whether that is more than chance."""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import lapack

from ccbench.methods.logo.rotation import Rotation
from ccbench.methods.logo.spectrum import count_standing_out
from ccbench.stats.linalg import Array, top_eigenpairs

_MOST_COMPONENTS = 200
_UNTRUSTED_DF = 4  # so few residuals cannot tell one sample's noise from another's
_SAMPLES_PER_STRONG_AXIS = 7
_DOUBT = 0.05  # of the lower bounds


class Pattern(NamedTuple):
    """The broad pattern that goes with x. With several tested columns, it goes with their likeliest mix."""

    p: float  # that x would be this close to the structure by chance
    share: float  # of x that the structure explains, less what chance gives
    least_share: float  # a lower bound on that, in the population that the samples come from
    strong_share: float  # the share of the strongest axes alone, which chance disturbs less
    least_strong_share: float  # a lower bound on that, among these samples
    score: Array  # each sample's, with length 1


def find_pattern(rotation: Rotation, own_effects: Array, sample_variances: Array) -> Pattern:
    """`own_effects` is the part of the genes' tested coordinates that is theirs alone, and no pattern."""
    width, size = len(rotation.tested), rotation.df + len(rotation.tested)
    # A small, noisy group would look like a pattern, so weight the samples. With x last, it stays an axis.
    axes = np.argsort(rotation.eigenvalues)[-3 * _MOST_COMPONENTS :]
    basis = np.column_stack([rotation.residual_basis[:, axes], rotation.tested_basis])
    trust = max(1 - _UNTRUSTED_DF / rotation.df, 0)
    weighted = basis * sample_variances[:, None] ** (trust / 2)
    noise_root = np.linalg.cholesky(weighted.T @ weighted)
    values, vectors = _structure(rotation, axes, rotation.tested - own_effects, noise_root)
    counts = np.arange(1, vectors.shape[1] + 1)
    on_x = vectors[-width:].T
    squares, mixes = np.linalg.eigh(np.cumsum(on_x[:, :, None] * on_x[:, None], axis=0))
    squares = np.clip(squares, 0, 1)
    unexplained = np.maximum(1 - squares[:, -1], 1e-12)

    # Pillai's trace of 1, 2, 4, ... components, which for one column is exactly Beta by chance.
    tried = np.union1d(2 ** np.arange(int(np.log2(counts[-1])) + 1), counts[-1])
    rank, left = np.minimum(tried, width), size - np.maximum(tried, width)
    tails = special.betaincc(width * tried / 2, rank * left / 2, squares.sum(axis=1)[tried - 1] / rank)

    # If one direction of the structure explains a share of x, chance lets each other one explain some more.
    others = np.minimum(counts + width - 2, size - 2)
    by_chance = special.betaincinv((size - 1 - others) / 2, np.maximum(others, 1e-9) / 2, _DOUBT)
    bounds = 1 - unexplained / by_chance
    shares = np.clip(1 - unexplained * size / (size - 1 - others), 0, 1 - 1e-12)
    spread = max(size - 3 - others[-1], 1) ** -0.5  # of Fisher's z
    least_share = np.tanh(max(np.arctanh(shares[-1] ** 0.5) + special.ndtri(_DOUBT) * spread, 0)) ** 2
    strong = slice(max(size // _SAMPLES_PER_STRONG_AXIS, 1))

    # Strong axes count for more, since the weak ones go with x mostly by chance.
    fitted = vectors @ (np.sqrt(values) * (on_x @ mixes[-1, :, -1]))
    score = basis @ (noise_root @ fitted)
    score /= np.copysign(np.linalg.norm(score), rotation.tested_basis[:, 0] @ score)
    p = min(tails.min() * tried.size, 1)
    return Pattern(p, float(shares[-1]), least_share, float(shares[strong][-1]), bounds[strong].max(), score)


def _structure(rotation: Rotation, axes: Array, tested: Array, noise_root: Array) -> tuple[Array, Array]:
    """The eigenpairs that stand out from noise, once that is even, within the residual `axes` and x."""
    size = rotation.df + len(tested)
    cross = (rotation.residual @ tested.T.astype(np.float32))[axes]
    gram = np.block([[np.diag(rotation.eigenvalues[axes]), cross], [cross.T, tested @ tested.T]])
    gram = lapack.dsygst(gram, noise_root, lower=True)[0]  # divides on both sides; fills the lower half
    gram = np.tril(gram) + np.tril(gram, -1).T
    values, vectors = top_eigenpairs(gram, min(size // 3, len(gram), _MOST_COMPONENTS))
    weaker = np.delete(rotation.eigenvalues, axes).sum() / np.mean(np.diagonal(noise_root) ** 2)
    count = max(count_standing_out(values, gram.trace() + weaker, size, tested.shape[1]), 1)
    return values[:count], vectors[:, :count]
