"""The config's top level."""

# ruff: noqa: RUF012  # pydantic copies defaults

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from ccbench.benchmark.config.backgrounds import Background
from ccbench.benchmark.config.experiments import Experiment
from ccbench.benchmark.config.figures import Colours, Formats, Theory
from ccbench.benchmark.config.grid import GRID_KEYS
from ccbench.benchmark.config.methods import MethodEntry, Methods, PythonFunction, plugin_definitions
from ccbench.benchmark.config.qtl import QtlScan
from ccbench.benchmark.config.real import Geuvadis, Real
from ccbench.benchmark.config.studies import StudyEntry
from ccbench.benchmark.config.values import (
    Folder,
    Genes,
    Listed,
    Name,
    Replicates,
    Samples,
    Section,
    Thresholds,
)
from ccbench.errors import InputError, unknown
from ccbench.methods.plugins.loading import load
from ccbench.methods.plugins.reference import resolve
from ccbench.scoring.trial import METRICS
from ccbench.simulation.scenario import RECIPE_FIELDS

# What `run` may name besides experiments, and whether `all` includes it.
SECTIONS = {
    "theory": True,
    "qtl-scan": True,
    "studies": True,
    "real": False,  # it downloads
}
# The other columns of the stored and the figures' tables, which a user's metric may not replace.
_COLUMNS = {
    *("experiment", "panel", "cell", "replicate", "method", "k_rule", "threshold", "error"),
    *("replicates", "failed", "inflation", "too_small", "not_uniform"),
}


class Config(Section):
    run: Annotated[list[str], Listed, Field(min_length=1)] = ["all"]
    outdir: Folder = "results"
    seed: int = 0
    background: Background = "synthetic"
    samples: Samples
    genes: Genes
    replicates: Replicates
    methods: Methods
    thresholds: Thresholds = []
    metrics: dict[Name, PythonFunction] = {}
    recipes: dict[Name, PythonFunction] = {}
    formats: Formats = ["png", "pdf"]
    colours: Colours = {}
    experiments: dict[Name, Experiment] = {}
    theory: Theory = Theory()
    qtl_scan: QtlScan = Field({}, validate_default=True)
    studies: list[StudyEntry] = []
    real: Real = Real()
    geuvadis: Geuvadis = Geuvadis()

    @field_validator("metrics")
    @classmethod
    def _new_metrics(cls, metrics: dict[str, str]) -> dict[str, str]:
        taken = {*METRICS, *GRID_KEYS, *_COLUMNS, *(f"{name}_se" for name in (*METRICS, *metrics))}
        if clash := taken & metrics.keys():
            raise InputError(f"the tables already have a column {min(clash)!r}; choose another name")
        return dict(sorted(metrics.items()))

    @field_validator("recipes")
    @classmethod
    def _new_recipes(cls, recipes: dict[str, str]) -> dict[str, str]:
        recipes = {name.lower(): source for name, source in recipes.items()}  # as a grid's values are
        if clash := RECIPE_FIELDS.keys() & recipes.keys():
            raise InputError(f"{min(clash)!r} is a built-in recipe; choose another name")
        return recipes

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if reserved := self.experiments.keys() & {"all", "theory", "studies"}:
            raise InputError(f"experiments: the name {reserved.pop()!r} is reserved")
        for name in self.run:
            if name not in (allowed := ["all", *self.experiments, *SECTIONS]):
                raise InputError("run: " + unknown("experiment", name, allowed))
        if len({study.name for study in self.studies}) < len(self.studies):
            raise InputError("studies: two have the same name")
        return self

    @property
    def plugins(self) -> list[MethodEntry]:
        """Those among the top-level methods, which join every built-in comparison."""
        return [entry for entry in self.methods if entry.is_plugin]

    def load_plugins(self) -> None:
        """Import the Python ones, so that one which cannot even load stops the run before any job."""
        lists = [self.methods, *(self.experiments[name].methods or [] for name in self.running)]
        methods = [entry.method for entries in lists for entry in entries if entry.is_plugin]
        for source in dict.fromkeys([*methods, *self.metrics.values(), *self.recipes.values()]):
            if not resolve(source).in_r:
                load(source)

    @property
    def running(self) -> list[str]:
        """The experiments that are run."""
        return [name for name in self.experiments if name in self.run or "all" in self.run]

    def runs(self, section: str) -> bool:
        """A user's experiment of the same name takes a section's place."""
        named = section in self.run or ("all" in self.run and SECTIONS[section])
        return named and section not in self.experiments


def load_config(values: Mapping[str, Any]) -> Config:
    """Check a merged config. The error names the key at fault and what is allowed."""
    try:
        return Config.model_validate(values, context=plugin_definitions(values))
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(str(part) for part in error["loc"] if part != "[key]")
        own = error.get("ctx", {}).get("error")
        if error["type"] == "model_type":
            error["msg"] = "must hold keys and their values"
        elif error["type"] == "too_short":
            error["msg"] = "must list at least one value"
        elif error["type"] == "missing":
            error["msg"] = "must be given"
        got = "" if error["type"] == "missing" else f", got {error['input']!r}"
        raise InputError(f"{key + ': ' if key else ''}{own or error['msg'] + got}") from None
