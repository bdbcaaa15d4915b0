"""The config's lists of methods."""

# ruff: noqa: RUF012  # pydantic copies defaults

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from ccbench.benchmark.config.grid import check_k
from ccbench.benchmark.config.values import Listed, Section
from ccbench.errors import InputError, unknown
from ccbench.methods.call import Call, K
from ccbench.methods.method import Method
from ccbench.methods.options import check_options
from ccbench.methods.plugins.entry import appearance, plugin
from ccbench.methods.plugins.reference import installed, is_reference, located, resolve
from ccbench.scoring.entrants import COMPARATORS, ENTRANTS


def _source_in(r: bool) -> AfterValidator:
    def check(source: str) -> str:
        if resolve(source).in_r != r:
            raise InputError(f"{source} must be {'an R script, FILE.R' if r else 'Python, FILE.py:FUNCTION'}")
        return source

    return AfterValidator(check)


PythonFunction = Annotated[str, _source_in(r=False)]


class MethodEntry(Section):
    # In this order, since each is checked against those before it.
    python: PythonFunction | None = None
    r: Annotated[str, _source_in(r=True)] | None = None
    name: Annotated[str, Field(min_length=1)]
    label: str | None = None
    options: dict[str, Any] = {}
    k: Annotated[int | str, BeforeValidator(check_k)] | None = None  # in place of the grid's

    @model_validator(mode="before")
    @classmethod
    def _spelt_out(cls, entry: Any, info: ValidationInfo) -> Any:
        """A name alone is an entry, and a plug-in that is defined once can be named anywhere."""
        entry = {"name": entry} if isinstance(entry, str) else entry
        if isinstance(entry, dict) and not entry.keys() & {"python", "r"}:
            return (info.context or {}).get(str(entry.get("name")).lower(), {}) | entry
        return entry

    @field_validator("name")
    @classmethod
    def _known_name(cls, name: str, info: ValidationInfo) -> str:
        tidy = name.lower().replace(" ", "")
        if info.data.get("python") or info.data.get("r"):
            if tidy in ENTRANTS:
                raise InputError(f"{name!r} is a built-in method; give the plug-in another name")
            return name
        if is_reference(name):
            resolve(name)
            return name
        if tidy not in ENTRANTS and tidy not in installed():
            raise InputError(unknown("method", name, [*(info.context or ()), *ENTRANTS, *installed()]))
        return tidy

    @field_validator("options")
    @classmethod
    def _valid_options(cls, options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if not (options and "name" in info.data):
            return options
        method = info.data.get("python") or info.data.get("r") or info.data["name"]
        if method in COMPARATORS:
            raise InputError(f"{method} takes no options")
        checked = check_options(method, given := dict(sorted(options.items())))
        return checked if method in ENTRANTS else given  # a plug-in's own types may not travel as JSON

    @model_validator(mode="after")
    def _one_language(self) -> Self:
        if self.python and self.r:
            raise InputError("a plug-in has `python` or `r`, not both")
        return self

    @property
    def id(self) -> str:
        """What the `method` column calls it."""
        options = ", ".join(f"{key}={value}" for key, value in self.options.items())
        return self.label or (f"{self.name} ({options})" if options else self.name)

    @cached_property
    def method(self) -> str:
        """What `Call.method` holds."""
        return located(self.python or self.r or self.name)

    @property
    def is_plugin(self) -> bool:
        return self.method not in ENTRANTS

    @property
    def about(self) -> Method:
        if not self.is_plugin:
            return ENTRANTS[self.method]
        colour, marker = appearance(self.name)
        return replace(plugin(self.method), label=self.name, colour=colour, marker=marker)

    def call(self, k: K = "auto") -> Call:
        """`k` applies unless the entry has its own."""
        return Call(self.method, k if self.k is None else self.k, self.options, self.id)

    @property
    def follows_grid_k(self) -> bool:
        return self.about.uses_k and self.k is None


def plugin_definitions(values: Any) -> dict[str, dict[str, str]]:
    """Each plug-in that an unchecked config defines, by its name in lower case."""
    found: dict[str, dict[str, str]] = {}
    waiting = [values]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict) and "name" in value and value.keys() & {"python", "r"}:
            own, name = {key: value[key] for key in ("python", "r") if key in value}, str(value["name"])
            if found.setdefault(name.lower(), own) != own:
                raise InputError(f"methods: two different plug-ins are named {name!r}")
        elif isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
    return {name: own for name, own in found.items() if name not in ENTRANTS}


def _distinct_methods(entries: list[MethodEntry]) -> list[MethodEntry]:
    ids = [entry.id for entry in entries]
    entries = [
        entry.model_copy(update={"label": f"{entry.id} (K={entry.k})"})
        if ids.count(entry.id) > 1 and entry.k is not None and not entry.label
        else entry
        for entry in entries
    ]
    ids = [entry.id for entry in entries]
    if repeated := next((each for each in ids if ids.count(each) > 1), None):
        raise InputError(f"{repeated!r} is listed twice; give each a `label` of its own")
    return entries


Methods = Annotated[list[MethodEntry], Listed, Field(min_length=1), AfterValidator(_distinct_methods)]
