"""Which figures a config asks for, and all that each is told."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ccbench.benchmark.config import Config, FigureSettings
from ccbench.benchmark.figures import catalogue
from ccbench.benchmark.figures.styles import styles
from ccbench.benchmark.plan.grid import Grid
from ccbench.benchmark.specs.presentation import FigureSpec, Shown
from ccbench.errors import InputError, unknown
from ccbench.scoring.entrants import ENTRANTS
from ccbench.scoring.trial import METRICS

_DEFAULT_CAPTION = "A false positive rate above the nominal level means false findings."


def plan_figures(config: Config, grids: list[Grid]) -> list[FigureSpec]:
    """In the report's order."""
    lists = [config.methods, *(experiment.methods or [] for experiment in config.experiments.values())]
    lists += [grid.methods for grid in grids]
    _check_ids("colours", config.colours, {name for each in lists for e in each for name in (e.id, e.name)})
    figures = [*_of_experiments(config, grids), *_of_sections(config)]
    names = [figure.name for figure in figures]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"two figures are named {repeated!r}")
    return [replace(each, formats=sorted({"png", *(each.formats or config.formats)})) for each in figures]


def _of_experiments(config: Config, grids: list[Grid]) -> list[FigureSpec]:
    """Every experiment is in an overview: its own, or the one that gathers the rest."""
    figures = []
    for grid in grids:
        for name, settings in (
            config.experiments[grid.name].figures or {grid.name: FigureSettings()}
        ).items():
            try:
                figures.append(_of_experiment(name, config, grid, settings))
            except InputError as error:
                raise InputError(f"experiments.{grid.name}.figures.{name}.{error}") from None
    overviews = [figure for figure in figures if figure.kind == catalogue.OVERVIEW.kind]
    covered = {figure.shown[0].experiment for figure in overviews}
    if rest := [_shown(grid, config.colours) for grid in grids if grid.name not in covered]:
        name = "overview-rest" if any(figure.name == "overview" for figure in overviews) else "overview"
        overviews.append(FigureSpec(name, "overviews", *catalogue.OVERVIEW, [], rest))
    return overviews + [figure for figure in figures if figure not in overviews]


def _of_experiment(name: str, config: Config, grid: Grid, settings: FigureSettings) -> FigureSpec:
    ids = {name for entry in grid.methods for name in (entry.id, entry.name)}
    _check_ids("colours", settings.colours, ids)
    _check_ids("methods", settings.methods or [], ids)
    shown = _shown(grid, config.colours | settings.colours, settings.methods)
    if not shown.methods:
        raise InputError(f"methods: none of these is run. Allowed: {', '.join(sorted(ids))}")
    if settings.x and settings.x not in grid.varied:
        raise InputError("x: " + unknown("varied grid key", settings.x, grid.varied))
    overview = settings.kind == catalogue.OVERVIEW.kind
    if overview and not settings.threshold.startswith("p"):
        raise InputError("threshold: an overview takes a p threshold; it shows q < 0.05 too")
    return FigureSpec(
        name,
        "overviews" if overview else "experiments",
        settings.kind,
        settings.title or config.experiments[grid.name].title or grid.name,
        settings.caption or (catalogue.OVERVIEW.caption if overview else _DEFAULT_CAPTION),
        settings.formats or [],
        [shown],
        settings.threshold,
        _metrics(settings.rows, [*METRICS, "inflation", *config.metrics]),
        settings.x or max(grid.varied, key=lambda key: (grid.varied[key], key != "k"), default=None),
    )


def _of_sections(config: Config) -> Iterator[FigureSpec]:
    if config.runs("real"):
        yield FigureSpec("scoreboard", "scoreboard", *catalogue.SCOREBOARD, [])
    for name, entry in catalogue.THEORY.items() if config.runs("theory") else ():
        yield FigureSpec(name, "theory", *entry, [])
    if config.runs("qtl-scan"):
        yield FigureSpec("qtl-scan", "qtl", *catalogue.QTL, [])
    for study in config.studies if config.runs("studies") else ():
        for name, (kind, title, caption) in catalogue.STUDY.items():
            if kind == "chips" and not (study.simulated or study.confounders):
                continue
            title = f"{title}: {'a simulated study' if study.simulated else study.name}"
            spec = FigureSpec(f"study-{study.name}-{name}", "study", kind, title, caption, [])
            yield replace(spec, study=study.name, simulated=study.simulated)


def _shown(grid: Grid, colours: dict[str, str], only: list[str] | None = None) -> Shown:
    entries = [entry for entry in grid.methods if only is None or {entry.id, entry.name} & set(only)]
    follow_k = [entry.id for entry in entries if entry.follows_grid_k]
    return Shown(grid.name, grid.ks, styles(entries, colours), follow_k, list(grid.varied))


def _metrics(names: list[str], allowed: list[str]) -> list[str]:
    spelling = {name.lower(): name for name in allowed}
    for name in names:
        if name.lower() not in spelling:
            raise InputError("rows: " + unknown("metric", name, allowed))
    return list(dict.fromkeys(spelling[name.lower()] for name in names))


def _check_ids(key: str, names: Iterable[str], ids: set[str]) -> None:
    for name in names:
        if name not in (allowed := sorted(ids | ENTRANTS.keys())):
            raise InputError(f"{key}: {unknown('method', name, allowed)}")
