"""Running a user's recipe, and checking what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ccbench.errors import InputError, unknown
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.truth import Dataset, Truth
from ccbench.stats.linalg import Array

Recipe = Callable[[Scenario, Array, np.random.Generator], Dataset | Mapping[str, Any]]

_REQUIRED = ("expression", "x", "effect")
_AXES = {
    "expression": ("samples", "genes"),
    "x": ("samples",),
    "effect": ("genes",),
    "total_effect": ("genes",),
    "counts": ("samples", "genes"),
    "confounders": ("samples", "columns"),
    "covariates": ("samples", "columns"),
}


def follow_recipe(recipe: Recipe, scenario: Scenario, background: Array, rng: np.random.Generator) -> Dataset:
    """The recipe gets a copy of the background, which it may change."""
    try:
        made = recipe(scenario, background.copy(), rng)
        if isinstance(made, Dataset):
            return made
        parts = _checked(made, background.shape)
    except Exception as error:  # a user's code may raise anything
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"recipe {scenario.recipe}: {kind}{error}") from None
    effect, confounders = parts["effect"], parts.get("confounders", background[:, :0])
    confounded = np.full(effect.size, confounders.size > 0)
    truth = Truth(effect, background, confounders, confounded, parts.get("total_effect", effect) - effect)
    recorded = confounders if confounders.size else rng.standard_normal((len(background), 1))
    dataset = Dataset.of(parts["expression"], parts["x"], recorded, truth, scenario, rng)
    return replace(dataset, covariates=parts.get("covariates"), counts=parts.get("counts"))


def _checked(made: object, shape: tuple[int, ...]) -> dict[str, Array]:
    if not isinstance(made, Mapping) or any(made.get(key) is None for key in _REQUIRED):
        raise InputError(f"it must return a dict with {', '.join(_REQUIRED)}")
    parts = {key: np.array(value, dtype=float) for key, value in made.items() if value is not None}
    for key, values in parts.items():
        if key not in _AXES:
            raise InputError(unknown("key", key, _AXES))
        if "columns" in _AXES[key] and values.ndim == 1:
            parts[key] = values = values[:, None]
        sizes = {"samples": shape[0], "genes": shape[1], "columns": values.shape[-1] if values.ndim else 1}
        if values.shape != (wanted := tuple(sizes[axis] for axis in _AXES[key])):
            raise InputError(f"{key} has shape {values.shape}, not {wanted}: {' x '.join(_AXES[key])}")
        if not np.isfinite(values).all():
            raise InputError(f"{key} holds missing or infinite values")
    return parts
