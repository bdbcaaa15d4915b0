"""From an experiment's config to its cells and the fits that each needs."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ccbench.benchmark.config import Config, MethodEntry
from ccbench.benchmark.config.backgrounds import BackgroundSetting
from ccbench.benchmark.config.experiments import MoreReplicates
from ccbench.errors import InputError, unknown
from ccbench.methods.call import Call, K
from ccbench.methods.registry import largest_k
from ccbench.scoring.metrics import THRESHOLDS
from ccbench.simulation.scenario import ALL_FIELDS, COMMON_FIELDS, RECIPE_FIELDS, Scenario

MOST_CELLS = 2_000


class Request(NamedTuple):
    """One fit on each dataset."""

    call: Call
    k: K | None  # as the tables show it


@dataclass(frozen=True)
class Grid:
    """An experiment, with the top-level settings filled in."""

    name: str
    replicates: list[list[int]]  # for each cell, those of each request
    methods: list[MethodEntry]
    ks: list[K]
    fit_k: int | None
    thresholds: list[str]
    cells: list[tuple[str, Scenario]]  # each with its panel's label
    backgrounds: list[BackgroundSetting]  # each cell's
    varied: dict[str, int]  # the number of values of each grid key that has several

    def requests(self) -> list[Request]:
        requests = []
        for entry in self.methods:
            method = entry.about
            if not entry.follows_grid_k:
                call = entry.call() if method.uses_k else replace(entry.call(), k="auto")
                requests.append(Request(call, entry.k if method.uses_k else None))
                continue
            for k in self.ks:
                if self.fit_k and method.two_step and isinstance(k, int):
                    requests.append(Request(replace(entry.call(self.fit_k), leading=k), k))
                else:
                    requests.append(Request(entry.call(k), k))
        return requests

    @cached_property
    def _largest_k(self) -> int:
        return max((call.k for call, _ in self.requests() if isinstance(call.k, int)), default=0)

    def check_k(self, samples: int, genes: int, split: bool) -> None:
        """Refuse a K that a dataset of this size has no room for."""
        samples //= 2 if split else 1
        if self._largest_k > (allowed := largest_k(samples, genes, 2)):
            key = "fit_k" if self._largest_k == self.fit_k else "k"
            raise InputError(
                f"experiments.{self.name}: {key} = {self._largest_k} is too large for {samples} samples"
                f"{' in each half' if split else ''} and {genes} genes. Allowed: 0 to {allowed}"
            )


def expand(config: Config, name: str) -> Grid:
    experiment = config.experiments[name]
    axes = {key: values for key, values in experiment.grid.items() if key != "k"}
    panels = experiment.panels or [{"label": ""}]
    ks = experiment.grid.get("k", ["auto"])
    size: dict[str, Any] = {
        "samples": experiment.samples or config.samples,
        "genes": experiment.genes or config.genes,
    }
    try:
        if len(panels) * prod(map(len, axes.values())) > MOST_CELLS:
            raise InputError(
                f"the grid has more than {MOST_CELLS:,} cells; split it into several experiments"
            )
        if experiment.fit_k and any(isinstance(k, int) and k > experiment.fit_k for k in ks):
            raise InputError(f"no K may exceed fit_k = {experiment.fit_k}")
        cells, backgrounds = [], []
        for panel, point in product(panels, product(*axes.values())):
            own = {key: value for key, value in panel.items() if key != "label"}
            if clash := [key for key in own if len(axes.get(key, ())) > 1]:
                raise InputError(f"{clash[0]} varies in `grid` and is also set by a panel")
            values = size | dict(zip(axes, point, strict=True)) | own
            backgrounds.append(values.pop("background", experiment.background or config.background))
            cells.append((panel["label"], _scenario(values, config)))
    except InputError as error:
        raise InputError(f"experiments.{name}: {error}") from None
    asked = {
        *(experiment.thresholds or config.thresholds),
        *(each.threshold for each in experiment.figures.values()),
    }
    grid = Grid(
        name=name,
        replicates=[],
        methods=experiment.methods or config.methods,
        ks=ks,
        fit_k=experiment.fit_k,
        thresholds=[*THRESHOLDS, *sorted(asked.difference(THRESHOLDS))],
        cells=cells,
        backgrounds=backgrounds,
        varied={key: len(values) for key, values in experiment.grid.items() if len(values) > 1},
    )
    counts = _replicates(grid, experiment.replicates or config.replicates, experiment.more_replicates)
    return replace(grid, replicates=counts)


def _replicates(grid: Grid, least: int, more: list[MoreReplicates]) -> list[list[int]]:
    requests = grid.requests()
    counts = [[least] * len(requests) for _ in grid.cells]
    for number, entry in enumerate(more):
        try:
            cells, fits = _chosen_cells(grid, entry.where), _chosen_fits(grid, entry)
        except InputError as error:
            raise InputError(f"experiments.{grid.name}.more_replicates.{number}: {error}") from None
        for cell, fit in product(cells, fits):
            counts[cell][fit] = max(counts[cell][fit], entry.replicates)
    return counts


def _chosen_cells(grid: Grid, where: dict[str, list[Any]]) -> list[int]:
    cells = [
        asdict(scenario) | {"background": background}
        for (_, scenario), background in zip(grid.cells, grid.backgrounds, strict=True)
    ]
    chosen = list(range(len(cells)))
    for key in sorted(where.keys() - {"k"}):
        _check_present(key, where[key], [cell[key] for cell in cells])
        chosen = [index for index in chosen if cells[index][key] in where[key]]
    if not chosen:
        raise InputError("no cell has all the values in `where`")
    return chosen


def _chosen_fits(grid: Grid, entry: MoreReplicates) -> list[int]:
    """A method that ignores the grid's K belongs at each value."""
    ids, ks = {method.id.lower(): method for method in grid.methods}, entry.where.get("k", grid.ks)
    _check_present("k", ks, grid.ks)
    names = [name.lower() for name in entry.methods] or list(ids)
    if absent := [name for name in names if name not in ids]:
        raise InputError(unknown("method", absent[0], [method.id for method in grid.methods]))
    follows = {ids[name].id: ids[name].follows_grid_k for name in names}
    return [
        index
        for index, (call, k) in enumerate(grid.requests())
        if call.name in follows and (k in ks or not follows[call.name])
    ]


def _check_present(key: str, wanted: list[Any], present: list[Any]) -> None:
    if absent := [value for value in wanted if value not in present]:
        allowed = ", ".join(dict.fromkeys(map(str, present)))
        raise InputError(f"no cell has {key} = {absent[0]}. Allowed: {allowed}")


def _scenario(values: dict, config: Config) -> Scenario:
    scenario = Scenario(**values)
    if scenario.recipe not in (known := [*RECIPE_FIELDS, *config.recipes]):
        raise InputError(unknown("recipe", scenario.recipe, known))
    allowed = RECIPE_FIELDS.get(scenario.recipe, ALL_FIELDS) | COMMON_FIELDS
    if ignored := values.keys() - allowed:
        raise InputError(
            f"{min(ignored)} has no effect with recipe: {scenario.recipe}. "
            f"Allowed: k, {', '.join(sorted(allowed))}"
        )
    return scenario
