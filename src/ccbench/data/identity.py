"""Which IDs name the same sample, and which column holds them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ccbench.io.annotation import counts_rows
from ccbench.io.cells import is_number
from ccbench.stats.linalg import Array

SAMPLE_NAME = re.compile(r"#?(sample[ ._-]?(id|name)?s?|i?id|geo_accession|obs_names)", re.IGNORECASE)
_UNNAMED = re.compile(r"|Unnamed: \d+|X|V1|\.\.\.1|index")  # what pandas and R call an empty heading
_FILE_SUFFIX = re.compile(
    r"([._/\\-]?(aligned|readspergene|accepted_hits))?([._](sortedbycoord|totranscriptome"
    r"|sorted|markdup|dedup|out))*\.(bam|sam|cram|cel|idat|tab)(\.gz)?$"
)


def some_of(names: Sequence[str] | pd.Index) -> str:
    """The first few names, for a message."""
    return ", ".join(map(repr, list(names[:4]))) + (" and more" if len(names) > 4 else "")


def _bare(name: str) -> str:
    """An ID without letter case, and without the folder and suffix of a file."""
    stem, is_file = _FILE_SUFFIX.subn("", name.lower())
    return re.split(r"[/\\]", stem)[-1] if is_file else stem


def _mangled(name: str) -> str:
    """What is left of an ID after R's make.names."""
    return re.sub(r"^x(?=[\d._])", "", re.sub(r"\W", ".", _bare(name)))


@dataclass(frozen=True, eq=False)
class Ids:
    """A place in a table that may hold the samples' IDs."""

    values: pd.Index
    heading: str = ""
    position: int | None = None  # of the column; None for a header

    @cached_property
    def keys(self) -> list[str]:
        return list(map(_mangled, self.values))

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.keys) - {""}

    @cached_property
    def are_numbers(self) -> bool:
        return all(map(is_number, filter(None, self.values)))

    @property
    def are_row_numbers(self) -> bool:
        return (
            self.position is not None and bool(_UNNAMED.fullmatch(self.heading)) and counts_rows(self.values)
        )

    @property
    def are_named(self) -> bool:
        return bool(SAMPLE_NAME.fullmatch(self.heading))

    @property
    def are_declared(self) -> bool:
        """Whether their heading or place says that they are the IDs. Running numbers never do."""
        is_first = self.position == 0 and not self.are_numbers
        return (self.are_named or is_first) and not counts_rows(self.values)

    def __str__(self) -> str:
        if self.position is None:
            return "header"
        if self.heading:
            return f"column {self.heading!r}"
        return f"unnamed column {self.position + 1}" if self.position else "row names"

    def overlap(self, other: Ids) -> float:
        return len(self.distinct & other.distinct) / max(1, len(self.distinct | other.distinct))

    def find_in(self, other: Ids) -> Array:
        """Each ID's position in `other`, or -1. Another spelling counts only where it names one sample."""
        exact = {name: at for at, name in enumerate(other.values) if name}
        loose = {key: at for at, key in enumerate(other.keys) if key}
        positions = np.array([exact.get(name, -1) for name in self.values], dtype=int)
        counts, other_counts = Counter(self.keys), Counter(other.keys)
        for row in np.flatnonzero(positions < 0):
            key = self.keys[row]
            if key in loose and counts[key] == other_counts[key] == 1:
                one, another = _bare(self.values[row]), _bare(other.values[loose[key]])
                # R makes GFP. of both GFP+ and GFP-, but never one of those of the other. Given both, it
                # adds .1 to the second.
                is_mangled = any(re.fullmatch(r"[\w.]+", name) for name in (one, another))
                has_twin = (f"{key}.1" in counts) != (f"{key}.1" in other_counts)
                if one == another or (is_mangled and not has_twin):
                    positions[row] = loose[key]
        return positions
