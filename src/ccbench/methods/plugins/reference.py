"""What the string that names a plug-in points to. Importing this must stay cheap."""

import re
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ccbench.errors import InputError

_FILE = re.compile(r"(?P<source>.+\.(?:py|[Rr]))(?::(?P<function>[\w.]+))?")
_MODULE = re.compile(r"(?P<source>\w+(?:\.\w+)*):(?P<function>[\w.]+)")


class Reference(NamedTuple):
    """A function in a file, or in a module that is installed."""

    source: Path | str
    function: str

    @property
    def in_r(self) -> bool:
        return isinstance(self.source, Path) and self.source.suffix != ".py"

    def __str__(self) -> str:
        return f"{getattr(self.source, 'name', self.source)}:{self.function}"


@cache
def installed() -> dict[str, str]:
    """The methods that installed packages offer as entry points, each as "module:function"."""
    from importlib.metadata import entry_points  # slow to import

    return {
        point.name.lower(): f"{point.module}:{point.attr or 'fit'}"
        for point in entry_points(group="ccbench.methods")
    }


def is_reference(text: str) -> bool:
    """Whether this names a file or a module, in which letter case matters."""
    return bool(_FILE.fullmatch(text) or _MODULE.fullmatch(text))


def located(text: str, folder: Path = Path()) -> str:
    """The same name, good in any working directory. A relative path starts from `folder`."""
    if not (match := _FILE.fullmatch(text)):
        return text
    return f"{(folder / Path(match['source']).expanduser()).resolve()}{text[match.end('source') :]}"


def resolve(text: str) -> Reference:
    """Find a plug-in without running it."""
    if match := _FILE.fullmatch(text):
        reference = Reference(
            path := Path(match["source"]).expanduser().resolve(), match["function"] or "fit"
        )
        if not path.is_file():
            raise InputError(f"the plug-in file {path} does not exist")
        if reference.in_r and not shutil.which("Rscript"):
            raise InputError(f"{path.name} needs R, and Rscript is not on the PATH")
        return reference
    if not (match := _MODULE.fullmatch(text if ":" in text else installed().get(text.lower(), ""))):
        raise InputError(f"{text!r} names no plug-in; write FILE.py:FUNCTION, FILE.R or MODULE:FUNCTION")
    if find_spec(package := match["source"].partition(".")[0]) is None:
        raise InputError(f"{text} needs the package {package}, which is not installed; a file ends in .py")
    return Reference(match["source"], match["function"])
