"""Drawing the tested variable."""

import numpy as np

from ccbench.simulation.backgrounds import leading_components
from ccbench.simulation.scenario import Scenario
from ccbench.stats.linalg import Array

_ALLELE_FREQUENCY = 0.2
TIED_COMPONENTS = 5


def z_scores(values: Array) -> Array:
    return (values - values.mean()) / values.std(ddof=1)


def draw_x(scenario: Scenario, background: Array, rng: np.random.Generator) -> Array:
    """Draw x, with unit variance. Among `groups`, the smaller has the larger value."""
    n_samples = len(background)
    if scenario.x == "normal":
        x = rng.standard_normal(n_samples)
    elif scenario.x == "groups":
        x = z_scores(rng.permutation(n_samples) < max(1, round(scenario.group_fraction * n_samples)))
    else:
        while np.ptp(genotypes := rng.binomial(2, _ALLELE_FREQUENCY, n_samples)) == 0:
            pass  # a small study can draw no carrier at all
        x = z_scores(genotypes)
    if scenario.pc_rho2 == 0:
        return x
    components = leading_components(background, TIED_COMPONENTS)[1]
    return arrange_along(x, components @ rng.standard_normal(TIED_COMPONENTS), scenario.pc_rho2, rng)


def arrange_along(
    values: Array, direction: Array, rho2: float, rng: np.random.Generator, blocks: Array | None = None
) -> Array:
    """Shuffle `values` to have a squared correlation of `rho2` with `direction`, or as near as they allow.

    With `blocks`, a number per sample, values move only within their block.
    """
    blocks = np.zeros(len(values)) if blocks is None else blocks
    direction, noise = z_scores(direction), rng.standard_normal(len(values))
    ordered = values[np.lexsort((values, blocks))]

    def arranged(angle: float) -> Array:
        return ordered[np.argsort(np.lexsort((np.sin(angle) * direction + np.cos(angle) * noise, blocks)))]

    low, high = -np.pi / 2, np.pi / 2
    for _ in range(30):
        middle = (low + high) / 2
        if np.corrcoef(arranged(middle), direction)[0, 1] < np.sqrt(rho2):
            low = middle
        else:
            high = middle
    return arranged(high)
