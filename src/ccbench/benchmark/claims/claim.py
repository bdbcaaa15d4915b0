"""How a claim is stated."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Measure:
    """A metric of some methods, in each cell of an experiment that `where` (a pandas query) selects."""

    experiment: str
    metric: str
    methods: str  # separated by spaces
    where: str = ""
    threshold: str = "p=0.01"

    def __str__(self) -> str:
        what = self.methods.replace(" ", ", ")
        what = what if self.metric == "value" else f"{self.metric} of {what}"
        at = f" at {self.threshold}" if self.threshold != "p=0.01" else ""
        return f"{what}{at}{f' [{self.where}]' if self.where else ''}"


@dataclass(frozen=True)
class Claim:
    """Holds if `measure`, less `times` × `minus`, lies between `low` and `high` in every cell.

    With `some`, it need hold only for one combination of those columns. With `over`, it is about the mean
    over those columns' values.
    """

    source: str
    text: str
    paper_value: str
    measure: Measure | None  # None where ccbench has nothing to measure
    low: float = -inf
    high: float = inf
    minus: Measure | None = None
    times: float = 1
    some: tuple[str, ...] = ()
    over: tuple[str, ...] = ()
    reading: str = ""  # of ρ²: "text" or "code"
    note: str = ""
    revised: str = ""  # why its criterion was changed after results had been seen

    @property
    def criterion(self) -> str:
        if self.measure is None:
            return ""
        less = ""
        if self.minus:
            other = f"{self.minus.experiment}: " * (self.minus.experiment != self.measure.experiment)
            less = f" − {f'{self.times:g} × ' if self.times != 1 else ''}{other}{self.minus}"
        if self.low > -inf and self.high < inf:
            bounds = f"between {self.low:g} and {self.high:g}"
        else:
            bounds = f"≥ {self.low:g}" if self.high == inf else f"≤ {self.high:g}"
        some = f", for some {' and '.join(self.some)}" if self.some else ""
        over = f", on average over {' and '.join(self.over)}" if self.over else ""
        return f"{self.measure.experiment}: {self.measure}{less} {bounds}{over}{some}"
