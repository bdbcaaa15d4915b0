"""The small studies on which a method is checked."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ccbench.stats.linalg import Array
from ccbench.study import Matrix, Study


def ingredients(
    n_samples: int = 40, n_genes: int = 700, seed: int = 0, n_tested: int = 1, n_covariates: int = 1
) -> dict[str, Any]:
    """Study's arguments: continuous x, three factors (one correlated with x), and a tenth of true genes."""
    rng = np.random.default_rng(seed)
    tested = rng.normal(1, 2, (n_samples, n_tested))
    covariates = rng.normal(50, 10, (n_samples, n_covariates))
    hidden = rng.standard_normal((n_samples, 3))
    hidden[:, 0] += 0.3 * tested[:, 0]
    loadings = rng.laplace(size=(3, n_genes)) * (rng.random((3, n_genes)) < 0.6) * [[1.0], [0.8], [0.6]]
    effects = rng.normal(0, 0.4, (n_tested, n_genes)) * (np.arange(n_genes) < n_genes // 10)
    noise = rng.standard_normal((n_samples, n_genes)) * rng.uniform(0.6, 1.5, n_genes)
    known = covariates @ rng.normal(0, 0.02, (n_covariates, n_genes))
    return {
        "expression": rng.normal(7, 2, n_genes) + tested @ effects + known + hidden @ loadings + noise,
        "tested": tested,
        "covariates": covariates,
        "controls": np.arange(n_genes) >= n_genes // 2,
        "confounders": [hidden[:, 1], hidden[:, 2] > 0],
    }


def study_of(expression: Array, reads: Callable[[Array], Array] = np.rint, **rest: Any) -> Study:
    """A study with all that any method needs: its counts' logs follow the expression."""
    counts = reads(20 * np.exp2(np.nan_to_num(expression).clip(-20, 80) / 4))
    return Study(Matrix(expression, counts=counts), **rest)


def awkward_studies() -> Iterator[Study]:
    """Tiny, of low rank, with repeated samples, nearly constant, or on absurd scales."""
    base = ingredients()
    values = base["expression"]
    for shape in [(4, 50), (5, 600), (30, 1), (30, 2), (30, 12)]:
        yield study_of(**ingredients(*shape, n_covariates=0), reads=np.random.default_rng(0).poisson)
    for expression in (
        np.tile(values[:, :1], 700),
        values[:, :3] @ values[:3],
        np.tile(values[:20], (2, 1)),
        1.0 * (values > np.sort(values, axis=0)[-2]),
        values + 1e3 * base["tested"],
        values * np.logspace(-6, 6, 700),
        values * 1e-25,
        values * 1e25,
    ):
        yield study_of(**base | {"expression": expression}, reads=np.random.default_rng(0).poisson)
