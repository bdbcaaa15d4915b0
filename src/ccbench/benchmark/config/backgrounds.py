"""The config's backgrounds: a name, a path, or a path with options for reading it."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from ccbench.benchmark.config.values import existing_file
from ccbench.benchmark.real.sources import SOURCES
from ccbench.errors import InputError, unknown
from ccbench.io.options import ReadOptions

NAMED_BACKGROUNDS = ("synthetic", "noise", "geuvadis", *SOURCES)
_KEYS = ["path", *(field.name for field in fields(ReadOptions))]

BackgroundSetting = str | dict[str, Any]


def check_background(value: Any) -> BackgroundSetting:
    if isinstance(value, Mapping):
        if misspelt := [key for key in value if key not in _KEYS]:
            raise InputError(unknown("key", misspelt[0], _KEYS))
        if "path" not in value:
            raise InputError("a background with options needs the `path` of its matrix")
        checked = dict(sorted(value.items())) | {"path": existing_file(str(value["path"]))}
        path_and_options(checked)
        return checked
    if isinstance(value, list):
        raise InputError("must be one background; several go in an experiment's `grid`")
    if str(value).lower() in NAMED_BACKGROUNDS:
        return str(value).lower()
    try:
        return existing_file(str(value))
    except InputError as error:
        raise InputError(
            f"{error}. Allowed: {', '.join(NAMED_BACKGROUNDS)}, or the path of a matrix"
        ) from None


def path_and_options(background: BackgroundSetting) -> tuple[str, ReadOptions]:
    options: dict[str, Any] = {"path": background} if isinstance(background, str) else dict(background)
    for name in options.keys() & {"id_column", "layer"}:
        options[name] = str(options[name])
    for name in options.keys() & {"header_row"}:  # text, when it comes from the command line
        options[name] = int(options[name]) if str(options[name]).isdecimal() else options[name]
    return options.pop("path"), ReadOptions(**options)


def background_name(background: BackgroundSetting) -> str:
    """What the `background` column calls it: without the path's start, which tells of the machine."""
    return "/".join(Path(path_and_options(background)[0]).parts[-2:])


Background = Annotated[BackgroundSetting, BeforeValidator(check_background)]
