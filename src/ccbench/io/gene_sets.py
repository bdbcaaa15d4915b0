"""Gene sets in GMT format."""

from pathlib import Path

from ccbench.errors import InputError
from ccbench.io.lines import open_text, split


def read_gmt(path: str | Path) -> dict[str, set[str]]:
    """Read one set per line: its name, a description, then its genes, all separated by tabs."""
    sets: dict[str, set[str]] = {}
    with open_text(Path(path)) as text:
        for number, row in enumerate((split(line, "\t") for line in text), start=1):
            if not any(row):
                continue
            if not any(row[2:]):
                raise InputError(f"line {number} needs a name, a description and genes, separated by tabs")
            if row[0] in sets:
                raise InputError(f"line {number} repeats the set {row[0]!r}")
            sets[row[0]] = set(row[2:]) - {""}
        if not sets:
            raise InputError("the file holds no gene sets")
    return sets
