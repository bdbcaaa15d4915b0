"""The keys of an experiment's grid, and what each may hold."""

from typing import Any, get_type_hints

from pydantic import (
    TypeAdapter,
    ValidationError,
)

from ccbench.benchmark.config.backgrounds import check_background
from ccbench.errors import InputError, unknown
from ccbench.methods.choose_k import RULES
from ccbench.simulation.scenario import Scenario

_SCENARIO_TYPES = {
    name: TypeAdapter(hint) for name, hint in get_type_hints(Scenario, include_extras=True).items()
}
GRID_KEYS = ("k", "background", *_SCENARIO_TYPES)


def check_k(value: Any) -> int | str:
    text = str(value).lower()
    if text.isdecimal():
        return int(text)
    if text not in RULES:
        raise InputError(f"K must be a whole number from 0, or one of {', '.join(RULES)}; got {value!r}")
    return text


def check_grid_value(key: str, value: Any) -> Any:
    if key not in GRID_KEYS:
        raise InputError(unknown("key", key, GRID_KEYS))
    try:
        if key == "k":
            return check_k(value)
        if key == "background":
            return check_background(value)
        return _SCENARIO_TYPES[key].validate_python(value.lower() if isinstance(value, str) else value)
    except ValidationError as error:
        raise InputError(f"{key} = {value!r}: {error.errors()[0]['msg']}") from None
