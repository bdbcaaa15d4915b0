"""What is known about a method."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

Panel = Literal["audit", "small audit", "stability"]


@dataclass(frozen=True)
class Method:
    """One method, and what it supports.

    `target` names its function as "module:function" within `ccbench.methods`. The function takes a
    `Study`, then `k` if `uses_k`, then `rng` if `random`; its keyword-only parameters are its options.
    It returns `Factors` if `two_step`, and a `Fit` otherwise.
    """

    target: str
    label: str
    summary: str
    citation: str  # with its DOI, where it has one
    colour: str
    marker: str = "o"
    two_step: bool | None = True  # estimates factors for the common test; None if only its answer tells
    uses_k: bool = True
    random: bool = False
    supervised: bool = True  # looks at x, so its factors are valid for that x only
    gives_factors: bool = True  # with two readings they are in `Fit.lead`, and only where they are safe
    gives_se: bool = True
    gives_p: bool = True  # if not, it gives q-values of its own
    multi_level: bool = True  # can test several columns at once
    allows_for_holes: bool = False  # its own test leaves out `study.matrix.missing`
    needs: Literal["controls", "confounders", "counts"] | None = None
    reading: Literal["specific", "total"] = "specific"  # claims direct effects, or any association with x
    cost: float = 20  # a ceiling on its time at K = 10, in Grams: the time of Y @ Y.T
    least_samples: int = 0  # with fewer, it makes too many false calls in the benchmark's small studies
    caution: str = ""  # shown with every result
    panels: tuple[Panel, ...] = ()  # the commands that run it unasked

    @property
    def module(self) -> str:
        return f"ccbench.methods.{self.target.partition(':')[0]}"

    def function(self) -> Callable[..., Any]:
        return getattr(import_module(self.module), self.target.partition(":")[2])
