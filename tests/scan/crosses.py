"""A small study with known QTLs."""

import numpy as np
import pandas as pd

N_CIS, HOTSPOT, TARGETS = 40, 70, range(300, 400)


def cross(seed=0, n_samples=120, n_genes=600, n_markers=80):
    """Genes and markers by samples, and their positions.

    Marker i adds 1 to gene i for i < `N_CIS`. `HOTSPOT` drives a programme that also varies by itself.
    """
    rng = np.random.default_rng(seed)
    dosages = rng.binomial(2, 0.35, (n_markers, n_samples)).astype(float)
    values = 8 + rng.normal(size=(n_genes, n_samples))
    values += rng.normal(size=(n_genes, 4)) @ rng.normal(size=(4, n_samples)) * 0.7
    values[:N_CIS] += dosages[:N_CIS]
    values[TARGETS] += np.outer(
        rng.choice([-1.5, 1.5], 100), dosages[HOTSPOT] + 0.4 * rng.normal(size=n_samples)
    )
    samples = [f"s{number}" for number in range(n_samples)]
    expression = pd.DataFrame(values, [f"g{number}" for number in range(n_genes)], samples)
    genotypes = pd.DataFrame(dosages, [f"m{number}" for number in range(n_markers)], samples)
    places = np.concatenate([np.arange(n_genes), np.arange(n_markers)]) % n_markers
    positions = pd.DataFrame(
        {"chr": places // 20 + 1, "pos": places % 20 * 3_000_000 + 1}, [*expression.index, *genotypes.index]
    )
    return expression.rename_axis("gene"), genotypes.rename_axis("marker"), positions.rename_axis("id")
