"""Reading a config file, more strictly than Snakemake does."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from ccbench.errors import InputError

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        _check_keys(node, set())  # before `<<` is merged in, whose keys may rightly be given again
        return super().construct_document(node)


def _check_keys(node: yaml.Node, seen: set[yaml.Node]) -> None:
    if node in seen or isinstance(node, yaml.ScalarNode):
        return
    seen.add(node)
    lines: dict[str, int] = {}
    for item in node.value:
        if isinstance(node, yaml.MappingNode):
            key, item = item
            if (name := str(key.value)) in lines and name != "<<":
                raise InputError(
                    f"the key {name!r} is given twice, on lines {lines[name]} and {key.start_mark.line + 1}"
                )
            lines[name] = key.start_mark.line + 1
        _check_keys(item, seen)


def _number(loader: yaml.SafeLoader, node: Any) -> Any:
    """YAML 1.1 reads 1:20 as 80 and 010 as 8. Left as text, the first is refused and the second is 10."""
    if ":" in node.value or re.fullmatch(r"[-+]?0[0-9_]+", node.value):
        return node.value
    return yaml.SafeLoader.yaml_constructors[node.tag](loader, node)


_Loader.add_implicit_resolver(
    _TAG + "float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_constructor(_TAG + "int", _number)
_Loader.add_constructor(_TAG + "float", _number)
_Loader.add_constructor(_TAG + "timestamp", lambda _, node: node.value)


def _json_object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f"the key {key!r} is given twice")
        values[key] = value
    return values


def read_config_file(path: Path) -> dict[str, Any]:
    try:
        if path.suffix == ".json":
            values = json.loads(path.read_bytes(), object_pairs_hook=_json_object)
        else:
            values = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = ". The file holds a non-breaking space" * ("\xa0".encode() in path.read_bytes())
        raise InputError(f"{path}, line {line}, is not valid YAML: {error.problem}{hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not text in UTF-8; save it as that") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(values, dict | None):
        raise InputError(f"{path} must hold keys and their values, such as `seed: 1`")
    return values or {}
