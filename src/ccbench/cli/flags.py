"""Command-line flags, made from the classes in which options are declared."""

import argparse
from annotationlib import get_annotations
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from ccbench.options import flag_name


def add_command(
    commands: argparse._SubParsersAction, name: str, summary: str, run: Callable[[argparse.Namespace], Any]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(run=run)
    return parser


def add_flags(parser: argparse.ArgumentParser, options: type) -> None:
    """Add a flag per option, under the heading of the class that declares it."""
    waiting = {each.name: each for each in fields(options) if each.metadata}
    for owner in options.__mro__:
        own = [waiting.pop(name) for name in get_annotations(owner) if name in waiting]
        group = parser.add_argument_group((owner.__doc__ or "").partition(".")[0].lower())
        for each in own:
            flag, default = each.metadata["flag"], each.default
            shown = ",".join(default) if isinstance(default, tuple) else default
            about = flag.help + (f" (default: {shown})" if shown or type(shown) is int else "")
            how: dict[str, Any] = {"action": "store_true"}
            if default is not False:
                how = {
                    "action": flag.action,
                    "type": flag.parse,
                    "metavar": flag.metavar,
                    "choices": flag.choices,
                }
            group.add_argument(
                flag_name(each), dest=each.name, default=None, help=about.replace("%", "%%"), **how
            )


def given(arguments: argparse.Namespace, options: type) -> dict[str, Any]:
    """The options that the user typed."""
    typed = {each.name: getattr(arguments, each.name, None) for each in fields(options)}
    return {name: value for name, value in typed.items() if value is not None}
