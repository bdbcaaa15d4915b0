"""Code or files edited after planning would have their results cached under the old ones' key."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path

from ccbench.benchmark.specs.fits import PlannedFit
from ccbench.benchmark.store.fingerprint import file_fingerprint, method_fingerprint, same_code
from ccbench.errors import InputError
from ccbench.methods.registry import METHODS


def check_unchanged(fits: Iterable[PlannedFit], files: Mapping[str, str], *more: tuple[str, str]) -> None:
    """`files` holds planned fingerprints by path, and `more` pairs a planned one of code with today's."""
    planned = {fit.call.method: fit.code for fit in fits if fit.call.method in METHODS}
    for name in planned:
        import_module(METHODS[name].module)  # so that what is checked is what will run
    pairs = [*more, *((code, method_fingerprint(name)) for name, code in planned.items())]
    if not all(same_code(*pair) for pair in pairs):
        raise InputError("ccbench's code changed while the workflow ran; start it again")
    for path, contents in files.items():
        if not Path(path).is_file() or file_fingerprint(Path(path)) != contents:
            raise InputError(f"{path} changed while the workflow ran; start it again")
