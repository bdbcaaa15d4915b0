"""Running other people's Python, so that it neither disturbs ours nor ends in a traceback."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from ccbench.errors import FitError, InputError
from ccbench.methods.plugins.dependencies import dependencies
from ccbench.methods.plugins.reference import resolve


class _Imports:
    """A plug-in's local modules, visible only while it runs, so that two plug-ins may each have a `utils`."""

    def __init__(self, text: str) -> None:
        self.reference, self.files = resolve(text), dependencies(text).files
        self.is_file = isinstance(self.reference.source, Path)
        self.path = [str(Path(self.reference.source).parent)] if self.is_file else []
        self.modules: dict[str, ModuleType] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        here = str(Path.cwd())  # on the path of a workflow's job, so on that of every other command too
        path, modules, no_bytecode = sys.path, dict(sys.modules), sys.dont_write_bytecode
        sys.path, sys.dont_write_bytecode = [*self.path, *path, here], True
        sys.modules.update(self.modules)
        try:
            yield
        except (Exception, SystemExit) as error:
            raise FitError(f"{self.reference} failed: {self._reason(error)}") from error
        finally:
            self.path = [*self.path, *(each for each in sys.path if each not in (*self.path, *path, here))]
            sys.path, sys.dont_write_bytecode = path, no_bytecode
            if self.is_file:
                self._put_away(modules)

    def _put_away(self, before: dict[str, ModuleType]) -> None:
        new = {name: sys.modules[name] for name in sys.modules.keys() - before.keys()}
        local = {name.partition(".")[0] for name, module in new.items() if self._is_own(module)}
        self.modules |= {name: module for name, module in new.items() if name.partition(".")[0] in local}
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update({name: before[name] for name in self.modules.keys() & before.keys()})

    def _is_own(self, module: ModuleType) -> bool:
        file = getattr(module, "__dict__", {}).get("__file__")
        return isinstance(file, str) and Path(file).resolve() in self.files

    def _reason(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).resolve() in self.files]
        place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
        return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


_loaded: dict[object, tuple[str, Callable[..., Any]]] = {}


def load(text: str) -> Callable[..., Any]:
    """The Python function that "file.py:name" names, as the file now stands. It raises only `FitError`."""
    reference, digest = resolve(text), dependencies(text).digest
    if reference.in_r:
        raise InputError(f"{text}: only a method can be written in R")
    if reference not in _loaded or _loaded[reference][0] != digest:
        _loaded[reference] = digest, _load(_Imports(text))
    return _loaded[reference][1]


def _load(imports: _Imports) -> Callable[..., Any]:
    source, name = imports.reference
    invalidate_caches()
    if isinstance(source, Path):
        module_name = source.stem if source.stem not in sys.modules else f"{source.stem}_plugin"
        # From Python 3.15, a traceback needs `__spec__.loader` to find the source.
        module = module_from_spec(ModuleSpec(module_name, SourceFileLoader(module_name, str(source))))
        module.__file__, imports.modules[module_name] = str(source), module
    with imports.running():
        if isinstance(source, Path):
            exec(compile(source.read_bytes(), source, "exec"), vars(module))
        else:
            module = import_module(source)
    try:
        function = attrgetter(name)(module)
    except AttributeError:
        function = None
    if not callable(function):
        raise FitError(f"{getattr(source, 'name', source)} defines no function {name}")

    @wraps(function)
    def guarded(*arguments: Any, **named: Any) -> Any:
        with imports.running():
            return function(*arguments, **named)

    return guarded
