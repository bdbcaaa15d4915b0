"""The config's settings for figures."""

# ruff: noqa: RUF012  # pydantic copies defaults

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ccbench.benchmark.config.grid import GRID_KEYS
from ccbench.benchmark.config.values import Listed, Replicates, Section, one_of
from ccbench.errors import InputError
from ccbench.scoring.metrics import check_threshold


def _check_colour(colour: str) -> str:
    from matplotlib.colors import is_color_like  # slow to import, and most configs set no colour

    if not is_color_like(colour):
        raise InputError(
            f'{colour!r} is no colour. Allowed: a name such as red, or a quoted code such as "#0072B2"'
        )
    return colour


Formats = Annotated[list[Annotated[str, one_of("format", ("png", "pdf", "svg"))]], Listed]
Colours = dict[str, Annotated[str, AfterValidator(_check_colour)]]


class FigureSettings(Section):
    kind: Literal["rates", "ks", "runtime", "boxes", "overview"] = "rates"
    title: str | None = None
    caption: str | None = None
    threshold: Annotated[str, BeforeValidator(check_threshold)] = "p=0.01"
    rows: Annotated[list[str], Listed, Field(min_length=1)] = ["fpr", "tpr"]
    x: Annotated[str, one_of("grid key", GRID_KEYS)] | None = None
    methods: Annotated[list[str], Listed, Field(min_length=1)] | None = None
    formats: Formats | None = None
    colours: Colours = {}


class Theory(Section):
    replicates: Replicates = 10
    draws: Replicates = 10
