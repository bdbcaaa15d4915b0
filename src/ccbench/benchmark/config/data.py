"""What a study and a task share: a matrix, its sample sheet, and every design option of `associate`."""

from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import create_model, model_validator

from ccbench.benchmark.config.values import File, Listed, Name, Section, one_of
from ccbench.benchmark.real.sources import SOURCES
from ccbench.data.options import DesignOptions
from ccbench.errors import InputError

Names = Annotated[list[str], Listed]
PublicName = Annotated[str, one_of("public data set", SOURCES)]


def _type_of(option: Field[Any]) -> Any:
    """What the config takes for an option, from how the command line takes it."""
    flag = option.metadata["flag"]
    if flag.action == "append":  # one item or several, which `prepare` tells apart
        return str | list[str] | list[list[str]]
    if flag.action == "extend":
        return Names
    if isinstance(option.default, bool):
        return bool
    return {Path: File, int: int, float: float}.get(flag.parse, str)


# One that is not given is None here, and keeps its default in `DesignOptions`.
_OPTIONS: dict[str, Any] = {each.name: (_type_of(each) | None, None) for each in fields(DesignOptions)}
_DesignKeys: Any = create_model("DesignKeys", __base__=Section, **_OPTIONS)


class DataEntry(_DesignKeys):
    name: Name
    data: PublicName | None = None  # supplies the files that the entry does not name
    matrix: File | None = None
    samples: File | None = None

    @model_validator(mode="after")
    def _valid_design(self) -> Self:
        DesignOptions(**self.design)
        return self

    @property
    def design(self) -> dict[str, Any]:
        return self.model_dump(include=set(_OPTIONS), exclude_none=True)

    def require(self, what: str, *keys: str) -> None:
        supplied = ("matrix", "samples", "genes") if self.data else ()
        if missing := [key for key in keys if not getattr(self, key) and key not in supplied]:
            raise InputError(f"{what} needs {', '.join(missing)}")
