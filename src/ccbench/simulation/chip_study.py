"""A simulated methylation study run on chips, in the image of the ISVA paper's blood data."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ccbench.stats.linalg import Array

_CHIPS, _PER_CHIP, _SITES = 10, 12, 3000


class ChipStudy(NamedTuple):
    beta: Array  # samples x sites
    variables: dict[str, Array]
    gene_sets: dict[str, Array]  # the indices of their sites


def chip_study(rng: np.random.Generator) -> ChipStudy:
    """Age raises methylation at a few sites. Chips, conversion efficiency and sex move many more."""
    n_samples = _CHIPS * _PER_CHIP
    chip = np.repeat(np.arange(_CHIPS), _PER_CHIP)
    age = 0.5 * rng.standard_normal(_CHIPS)[chip] + rng.standard_normal(
        n_samples
    )  # chips were not randomised
    sex = rng.integers(2, size=n_samples)
    conversion = 0.5 * age + rng.standard_normal(n_samples)

    def loadings(count: int, size: float) -> Array:
        return (rng.permutation(_SITES) < count) * size * rng.laplace(size=_SITES)

    ageing, converted = np.abs(loadings(150, 0.3)), loadings(900, 0.6)
    logits = (
        rng.standard_normal((n_samples, _SITES)) + np.outer(age, ageing) + np.outer(conversion, converted)
    )
    logits += np.outer(sex, loadings(100, 3))
    for _ in range(3):
        logits += np.outer(rng.standard_normal(_CHIPS)[chip], loadings(600, 0.6))
    variables = {
        "age": np.round(55 + 10 * age),
        "chip": np.array([f"chip {number + 1}" for number in chip]),
        "conversion": conversion + 0.7 * rng.standard_normal(n_samples),  # as its control probes measure it
        "sex": np.array(["female", "male"])[sex],
    }

    def with_bystanders(sites: Array) -> Array:
        return np.union1d(sites, rng.permutation(_SITES)[:100])

    gene_sets = {
        "SIMULATED_AGEING": with_bystanders(np.argsort(-ageing)[:100]),
        "SIMULATED_CONVERSION": with_bystanders(np.argsort(-np.abs(converted))[:100]),
    }
    return ChipStudy(special.expit(rng.normal(-1, 0.7, _SITES) + 0.25 * logits), variables, gene_sets)
