"""The config's experiments."""

# ruff: noqa: RUF012  # pydantic copies defaults

from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from ccbench.benchmark.config.backgrounds import Background, background_name
from ccbench.benchmark.config.figures import FigureSettings
from ccbench.benchmark.config.grid import check_grid_value
from ccbench.benchmark.config.methods import Methods
from ccbench.benchmark.config.values import Genes, Listed, Name, Replicates, Samples, Section, Thresholds
from ccbench.errors import InputError


def _shown(key: str, value: Any) -> Any:
    return background_name(value) if key == "background" else value


def _distinct(key: str, values: list[Any]) -> list[Any]:
    by_name: dict[Any, Any] = {}
    for value in values:
        if by_name.setdefault(name := _shown(key, value), value) != value:
            raise InputError(f"two backgrounds would both be called {name}; give each a panel with a `label`")
    return [by_name[name] for name in sorted(by_name, key=lambda name: (isinstance(name, str), name))]


def _valid_grid(grid: dict[str, list[Any]]) -> dict[str, list[Any]]:
    # Sorted, so that the order in which a grid is written changes nothing.
    return {key: _distinct(key, [check_grid_value(key, each) for each in grid[key]]) for key in sorted(grid)}


GridValues = Annotated[
    dict[str, Annotated[list[Any], Listed, Field(min_length=1)]], AfterValidator(_valid_grid)
]


class MoreReplicates(Section):
    """Some methods, in some cells, run to this count. Whatever is not named is not restricted."""

    replicates: Replicates
    methods: Annotated[list[str], Listed] = []
    where: GridValues = {}


class Experiment(Section):
    title: str | None = None
    background: Background | None = None
    samples: Samples | None = None
    genes: Genes | None = None
    replicates: Replicates | None = None
    more_replicates: list[MoreReplicates] = []
    methods: Methods | None = None
    thresholds: Thresholds | None = None
    grid: GridValues = {}
    panels: list[dict[str, Any]] = []
    fit_k: Annotated[int, Field(ge=1)] | None = None
    figures: dict[Name, FigureSettings] = {}

    @field_validator("panels")
    @classmethod
    def _valid_panels(cls, panels: list[dict[str, Any]]) -> list[dict[str, Any]]:
        checked = []
        for panel in panels:
            if "k" in panel:
                raise InputError("k belongs in `grid`, not in a panel")
            values = {key: check_grid_value(key, value) for key, value in panel.items() if key != "label"}
            label = panel.get("label") or ", ".join(f"{key} = {_shown(key, values[key])}" for key in values)
            checked.append({"label": str(label), **values})
        if len({panel["label"] for panel in checked}) < len(checked):
            raise InputError("two panels have the same label")
        return checked
