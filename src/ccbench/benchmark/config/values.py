"""The kinds of value that several sections of the config hold."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from ccbench.errors import InputError, unknown
from ccbench.scoring.metrics import check_threshold
from ccbench.simulation.scenario import MOST_GENES, MOST_SAMPLES


def one_of(kind: str, allowed: Any) -> BeforeValidator:
    def check(value: Any) -> str:
        name = str(value).lower().replace(" ", "")
        if name not in allowed:
            raise InputError(unknown(kind, value, allowed))
        return name

    return BeforeValidator(check)


def _as_list(value: Any) -> Any:
    """Let one value, or `a,b` from the command line, stand for a list."""
    if isinstance(value, str):
        if re.fullmatch(r"-?\d+,\d+", value):
            first, second = value.split(",")
            raise InputError(f"{value} is ambiguous: write {first}.{second}, or the list [{first}, {second}]")
        return [part.strip() for part in value.split(",")]
    return value if isinstance(value, list | tuple) else [value]


def existing_file(path: str) -> str:
    expanded = Path(path).expanduser()
    if not expanded.is_file():
        raise InputError(f"there is no file {path!r}")
    return str(expanded)


def _check_folder(path: str) -> str:
    if not path or set(path) & set("{}"):
        raise InputError("must be a folder's path, without { or }")
    if Path(path).expanduser().is_file():
        raise InputError(f"{path!r} is a file; it must be a folder")
    return str(Path(path).expanduser().absolute() if path.startswith(("~", "-")) else Path(path))


def _check_name(name: str) -> str:
    if not (name[:1].isalnum() and all(c.isalnum() or c in "-_" for c in name)):
        raise InputError(f"{name!r} will name a file, so it may hold only letters, digits, - and _")
    return name


Listed = BeforeValidator(_as_list)
Name = Annotated[str, AfterValidator(_check_name)]
File = Annotated[str, AfterValidator(existing_file)]
Folder = Annotated[str, AfterValidator(_check_folder)]
Thresholds = Annotated[list[Annotated[str, BeforeValidator(check_threshold)]], Listed]
Samples = Annotated[int, Field(ge=6, le=MOST_SAMPLES)]
Genes = Annotated[int, Field(ge=20, le=MOST_GENES)]
Replicates = Annotated[int, Field(ge=1, le=100_000)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, Mapping) else ():
            if key not in cls.model_fields:
                raise InputError(unknown("key", key, cls.model_fields))
        return data
