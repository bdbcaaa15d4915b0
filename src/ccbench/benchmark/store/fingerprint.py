"""Fingerprints of code and files, so that a result is redone exactly when something behind it changes.

A fingerprint of code is CODE.LIBRARIES: hashes of the source that can run, and of the libraries' versions.
"""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

from ccbench.benchmark.store.reachable import PACKAGE, WHOLE, Name, reachable
from ccbench.methods.plugins.dependencies import dependencies
from ccbench.methods.registry import METHODS
from ccbench.scoring.entrants import COMPARATORS
from ccbench.simulation.seeds import digest

__all__ = ["PACKAGE", "code_fingerprint", "file_fingerprint", "method_fingerprint"]

_LIBRARIES = {"numpy", "scipy", "pandas", "matplotlib"}  # those that shape numbers or figures
# The fields of a method's entry that no fit reads. Any other, a new one included, counts.
_DESCRIPTIVE = {
    *("label", "summary", "citation", "colour", "marker"),
    *("cost", "least_samples", "caution", "panels"),
}
_version = cache(version)
_distributions = cache(packages_distributions)


@cache
def code_fingerprint(module: str, name: str = WHOLE) -> str:
    """Of all that a module, or one function in it, can run, apart from the methods that it calls by name."""
    return _fingerprint([(module, name)])


def method_fingerprint(name: str) -> str:
    """Of a built-in method or a plug-in, as `Call.method` names it."""
    if name in COMPARATORS:  # their code is part of scoring
        return _fingerprint([], name, _behaviour(name))
    if name not in METHODS:
        return plugin_fingerprint(name, "ccbench.methods.plugins.adapter")
    return _built_in_fingerprint(name)


@cache
def _built_in_fingerprint(name: str) -> str:
    # One that looks other methods up could run any of them.
    calls_others = ("ccbench.methods.registry", "lookup") in reachable([_root(name)]).code
    used = list(METHODS) if calls_others else [name]
    return _fingerprint(map(_root, used), METHODS[name].target, [*map(_behaviour, used)])


def plugin_fingerprint(source: str, loader: str = "ccbench.methods.plugins.loading") -> str:
    """Of a user's function: its files, what it takes from ccbench, and the packages that it imports."""
    found = dependencies(source)
    roots = [(loader, WHOLE), *(name.rpartition(".")[::2] for name in found.modules if "ccbench." in name)]
    texts = b"".join(file.read_bytes() for file in found.files).replace(b"'", b'"')
    named = [name for name in METHODS if b"ccbench" in texts and f'"{name}"'.encode() in texts]
    packages = {name.partition(".")[0] for name in found.modules} - {*sys.stdlib_module_names, "ccbench"}
    return _fingerprint(
        [*roots, *map(_root, named)], found.digest, [*map(_behaviour, named)], packages=packages
    )


def same_code(planned: str, now: str) -> bool:
    """Whether two fingerprints agree but for the libraries, which a job's own environment may supply."""
    return planned.partition(".")[0] == now.partition(".")[0]


def library_fingerprint() -> str:
    return digest(_versions(_LIBRARIES))


def file_fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _root(name: str) -> Name:
    return METHODS[name].module, METHODS[name].target.partition(":")[2]


def _behaviour(name: str) -> dict[str, object]:
    row = asdict(COMPARATORS.get(name) or METHODS[name])
    return {key: value for key, value in row.items() if key not in _DESCRIPTIVE}


def _fingerprint(roots: Iterable[Name], *more: object, packages: Iterable[str] = ()) -> str:
    code, imported = reachable(roots)
    versions = _versions({*packages, *imported & _LIBRARIES})
    return f"{digest(sorted(code.items()), *more)}.{digest(versions)}"


def _versions(packages: Iterable[str]) -> dict[str, str]:
    return {
        distribution: _version(distribution)
        for name in packages
        for distribution in ([name] if name in _LIBRARIES else _distributions().get(name, []))
    }
