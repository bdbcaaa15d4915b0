"""A job's spec is a frozen dataclass of all that it is told. It travels as JSON."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from ccbench.simulation.seeds import digest


def to_json(spec: object) -> str:
    return json.dumps(spec, default=_plain)


def spec_key(spec: object) -> str:
    return digest(to_json(spec))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return str(value) if isinstance(value, Path) else value.model_dump(mode="json", exclude_unset=True)


def from_json(hint: Any, value: Any) -> Any:
    """Rebuild parsed JSON as the type `hint`. Pydantic could, but fitting jobs cannot afford to import it."""
    origin, parts = get_origin(hint), get_args(hint)
    if value is None:
        return None
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        return hint(**{name: from_json(hints[name], each) for name, each in value.items()})
    if origin in (Union, UnionType):
        options = [part for part in parts if part is not NoneType]
        return from_json(options[0], value) if len(options) == 1 else value
    if origin is dict:
        return {key: from_json(parts[1], each) for key, each in value.items()}
    if origin is list or Ellipsis in parts:
        return origin(from_json(parts[0], each) for each in value)
    if origin is tuple:
        return tuple(map(from_json, parts, value, strict=True))
    if hasattr(hint, "model_validate"):  # a section of the config
        return hint.model_validate(value)
    return Path(value) if hint is Path else value
