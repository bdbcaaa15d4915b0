"""Laying a user's settings over the built-in ones, and saying where the result may surprise."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from ccbench.benchmark.bundle import FOLDER
from ccbench.benchmark.config.files import read_config_file
from ccbench.benchmark.config.whole import Config, load_config
from ccbench.errors import InputError

_INHERITED = ("background", "samples", "genes", "replicates", "methods")
# These are written to extend the built-in experiments, so they need no note.
_SHIPPED = {path.name for path in FOLDER.glob("config/*.yaml")} - {"config.yaml"}


class Layer(NamedTuple):
    name: str
    values: Mapping[str, Any]

    @classmethod
    def read(cls, path: Path) -> Layer:
        return cls(path.name, read_config_file(path))

    def experiments(self) -> dict[str, Mapping[str, Any]]:
        experiments = self.values.get("experiments")
        found = experiments.items() if isinstance(experiments, Mapping) else ()
        return {str(name): each for name, each in found if isinstance(each, Mapping)}


def combine(defaults: Layer, layers: Sequence[Layer]) -> tuple[Config, list[str]]:
    """The checked config, and notes for the user. Later layers win: mappings merge and lists are replaced."""
    stack = [defaults]
    for layer in layers:
        if _replaces(layer.values):
            stack = []
        elif layer.name in _SHIPPED:  # it must not bring back a part of an experiment that was deleted
            kept = {name for earlier in stack for name in earlier.experiments()}
            deleted = defaults.experiments().keys() - kept
            wanted = {name: each for name, each in layer.experiments().items() if name not in deleted}
            layer = layer._replace(values={**layer.values, "experiments": wanted})
        stack.append(layer)
    values: dict[str, Any] = {}
    for layer in stack:
        values = _overlay(values, layer.values)
    built_in = [defaults, *(layer for layer in stack if layer.name in _SHIPPED)]
    config = _with_plugins_everywhere(load_config(values), Layer("", values), built_in)
    own = [layer for layer in stack if layer is not defaults and layer.name not in _SHIPPED]
    notes = [
        *(note for layer in stack for note in _new_experiments(config, layer, defaults)),
        *(
            note
            for layer in own
            if stack[0] is defaults
            for note in _extended(config, layer, defaults, stack)
        ),
        *_overridden(config, stack, own, defaults),
    ]
    return config, list(dict.fromkeys(notes))


def _replaces(values: Mapping[str, Any]) -> bool:
    if (flag := str(values.get("replace", False)).lower()) not in ("true", "false"):
        raise InputError(f"replace: must be true or false, got {values['replace']!r}")
    return flag == "true"


def _overlay(under: Any, over: Any, depth: int = 0) -> Any:
    if not isinstance(over, Mapping):
        return over
    has_flag = depth in (0, 2)  # a whole file, or an experiment
    merged = dict(under) if isinstance(under, Mapping) and not (has_flag and _replaces(over)) else {}
    for key, value in over.items():
        if not (has_flag and key == "replace"):
            merged[str(key)] = _overlay(merged.get(str(key)), value, depth + 1)
    return merged


def _with_plugins_everywhere(config: Config, merged: Layer, built_in: list[Layer]) -> Config:
    """Top-level plug-ins join each experiment that lists the methods that it came with."""
    experiments = dict(config.experiments)
    for name, experiment in experiments.items():
        lists = [layer.experiments().get(name, {}).get("methods") for layer in built_in]
        if experiment.methods and merged.experiments()[name]["methods"] in lists:
            experiments[name] = experiment.model_copy(update={"methods": experiment.methods + config.plugins})
    return config.model_copy(update={"experiments": experiments})


def _new_experiments(config: Config, layer: Layer, defaults: Layer) -> Iterator[str]:
    built_in = defaults.experiments()
    for name in layer.experiments():
        if name in built_in or name in config.run or name not in config.experiments:
            continue
        experiment, nearest = (
            config.experiments[name],
            get_close_matches(name.lower(), built_in, 1, cutoff=0.8),
        )
        hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
        if nearest and not (experiment.grid or experiment.panels):
            raise InputError(
                f"experiments: {name!r} is no built-in experiment, and has no grid of its own.{hint}"
            )
        if name not in config.running:
            yield f"{layer.name} defines an experiment {name!r}, which `run` does not name.{hint}"
        elif nearest:
            yield f"{layer.name} defines a new experiment {name!r}.{hint}"


def _extended(config: Config, layer: Layer, defaults: Layer, stack: list[Layer]) -> Iterator[str]:
    for name, own in layer.experiments().items():
        versions = [each.experiments().get(name, {}) for each in stack[1:]]
        if (
            name not in defaults.experiments()
            or name not in config.running
            or not own.keys() & {"grid", "panels"}
        ):
            continue
        given = {key for version in versions for key in _settings(version)}
        kept = [key for key in _settings(defaults.experiments()[name]) if key not in given]
        if kept and not any("replace" in version for version in versions):
            yield (
                f"{layer.name} extends the built-in experiment {name!r}, which keeps its {', '.join(kept)}. "
                "To start afresh, choose another name or give it `replace: true`."
            )


def _settings(experiment: Mapping[str, Any]) -> list[str]:
    """The keys that shape an experiment's numbers."""
    keys = [key for key in experiment if key not in ("title", "figures", "grid")]
    return [*keys, *(f"grid.{key}" for key in experiment.get("grid") or ())]


def _overridden(config: Config, stack: list[Layer], own: list[Layer], defaults: Layer) -> Iterator[str]:
    """Top-level settings of the user's that lose to an experiment's, which the user did not write."""
    for key in _INHERITED:
        last = next((layer for layer in reversed(stack) if key in layer.values), None)
        if last not in own or (last is stack[0] and last.values[key] == defaults.values.get(key)):
            continue
        later, losers = stack[stack.index(last) :], []
        for name, experiment in config.experiments.items():
            written = [each.experiments().get(name, {}).get(key) for each in later]
            deliberate = any(
                each not in (None, defaults.experiments().get(name, {}).get(key)) for each in written
            )
            value = getattr(experiment, key)
            if name in config.running and not deliberate and value not in (None, getattr(config, key)):
                losers.append(name if key == "methods" else f"{name} ({value})")
        if losers:
            yield (
                f"`{key}` in {last.name} does not apply to experiments that set their own: "
                f"{', '.join(losers)}. To change one, set experiments.NAME.{key}."
            )
