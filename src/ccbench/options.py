"""Declaring an option once, for Python, the command line and the config. Importing this must stay cheap."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import wraps
from os import PathLike
from typing import Any

from ccbench.errors import InputError, unknown


@dataclass(frozen=True)
class Flag:
    """How the command line takes an option."""

    help: str
    metavar: str | None = None  # None for a switch, or where there are `choices`
    parse: Callable[[str], Any] = str
    action: str = "store"  # argparse's
    choices: Sequence[str] | None = None
    name: str | None = None  # where it is not the option's own


def option(default: Any, help: str, metavar: str | None = None, **flag: Any) -> Any:
    """A field of a frozen, keyword-only dataclass of options. `flag` holds the rest of `Flag`."""
    return field(default=default, metadata={"flag": Flag(help, metavar, **flag)})


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def list_option(help: str, default: Any = (), metavar: str = "A,B") -> Any:
    """A list of names, which the command line takes parted by commas or by repeating the flag."""
    return option(default, help, metavar, parse=names, action="extend")


def keywords(options: Any, part: type) -> dict[str, Any]:
    """The values of those options that the class `part` declares."""
    return {each.name: getattr(options, each.name) for each in fields(part) if hasattr(options, each.name)}


def flag_name(declared: Field[Any]) -> str:
    return "--" + (declared.metadata["flag"].name or declared.name.replace("_", "-"))


def changed(options: Any) -> dict[str, Any]:
    """The options that were given a value other than their default."""
    values = {each.name: (getattr(options, each.name), each.default) for each in fields(options)}
    return {name: value for name, (value, default) in values.items() if repr(value) != repr(default)}


def as_arguments(options: Any) -> list[str] | None:
    """The command-line arguments that give these options; None if some value has no such form."""
    given, arguments = changed(options), []
    for each in (each for each in fields(options) if each.name in given and each.metadata):
        value, flag = given[each.name], each.metadata["flag"]
        items = list(value.items()) if isinstance(value, dict) else value
        if flag.action == "store" or isinstance(value, str) or all(isinstance(item, str) for item in items):
            items = [value] if value or flag.action == "store" else []
        for item in items:
            parts = item if flag.action != "store" and isinstance(item, list | tuple) else [item]
            if not all(isinstance(part, str | int | float | PathLike) for part in parts):
                return None
            text = ("=" if "=" in (flag.metavar or "") and flag.action == "append" else ",").join(
                map(str, parts)
            )
            name = flag_name(each)
            arguments += [name] if item is True else [f"{name}={text}"] if text[:1] == "-" else [name, text]
    return arguments


def takes[T](options: type) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Let a function whose last, keyword-only parameter is of that class take its fields as keywords.

    None stands for an option's default. The signature and the docstring list them all.
    """
    declared = {each.name: each for each in fields(options)}

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        signature = inspect.signature(function)
        *before, last = signature.parameters.values()
        own = {each.name: each for each in before}

        @wraps(function)
        def call(*arguments: Any, **named: Any) -> T:
            for name in named.keys() - declared.keys() - own.keys():
                raise InputError(unknown("option", name, declared))
            given = {name: named.pop(name) for name in declared if name in named}
            chosen = options(**{name: value for name, value in given.items() if value is not None})
            return function(*arguments, **named, **{last.name: chosen})

        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=each.default)
            for name, each in declared.items()
        ]
        call.__signature__ = signature.replace(parameters=[*before, *added])  # type: ignore[attr-defined]
        lines = [f"{name}: {each.metadata['flag'].help}" for name, each in declared.items() if each.metadata]
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *(f"  {s}" for s in lines)])
        return call

    return decorate
