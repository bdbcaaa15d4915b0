"""What a figure is told besides its table. The plan imports this, so it imports nothing heavy."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Style:
    """How one entry of a list of methods looks."""

    id: str  # what the `method` column calls it
    label: str
    colour: str
    marker: str = "o"
    line: str = "-"
    hollow: bool = False
    twin_of: str = ""  # the entry that differs from this one only in having no genomic control


@dataclass(frozen=True)
class View:
    methods: list[Style] = field(default_factory=list)
    threshold: str = "p=0.01"
    x: str | None = None  # the column along which lines run
