"""A plug-in's entry, as the registry would hold it. Making one runs none of the plug-in's code."""

import colorsys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ccbench.methods.method import Method
from ccbench.methods.plugins.reference import is_reference, resolve

_MARKERS = "osD^vPXph8"


@dataclass(frozen=True)
class Plugin(Method):
    """A method whose `target` is the string that names the plug-in."""

    @property
    def module(self) -> str:
        return "ccbench.methods.plugins.adapter"

    def function(self) -> Callable[..., Any]:
        return import_module(self.module).as_method(self.target)


def appearance(name: str) -> tuple[str, str]:
    """A colour and a marker that follow from the name alone. The colour is more vivid than the built-ins'."""
    rest, hue = divmod(zlib.crc32(name.encode()), 360)
    rest, shade = divmod(rest, 3)
    colour = colorsys.hsv_to_rgb(hue / 360, 1, 0.55 + 0.15 * shade)
    return "#" + bytes(round(255 * part) for part in colour).hex().upper(), _MARKERS[rest % len(_MARKERS)]


def plugin(text: str) -> Plugin:
    reference = resolve(text)
    label = str(reference).removesuffix(":fit") if is_reference(text) else text
    summary = f"a plug-in in {'R' if reference.in_r else 'Python'}"
    return Plugin(text, label, summary, "", *appearance(label), two_step=None, random=True, cost=200)
