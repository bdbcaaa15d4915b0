"""The part of ccbench's source that a function can run, found by reading it.

A function or class counts if its name is used by something that counts. All other statements of a module that
is reached count always. Comments, docstrings, layout and the wording of raised errors never do.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[2]
WHOLE, BODY = "*", ""  # in place of a name: all of a module, and what importing it runs

Name = tuple[str, str]  # a module, and a name in it

# The methods' table and loaders. What a fit takes from them enters its own method's key instead, so that a
# new row or label refits nothing else.
_TABLES = {"ccbench.methods.registry": {"METHODS"}, "ccbench.scoring.entrants": {"COMPARATORS", "ENTRANTS"}}
_NOT_FROM_TABLES = ("ccbench.methods.method", "ccbench.methods.plugins")
_IGNORED_FIELDS = ("ctx", "is_lazy")  # `is_lazy` exists only from Python 3.15


class Reached(NamedTuple):
    code: dict[Name, str]
    libraries: frozenset[str]


def reachable(roots: Iterable[Name]) -> Reached:
    code: dict[Name, str] = {}
    libraries, waiting = set(), list(roots)
    while waiting:
        module, name = each = waiting.pop()
        if each in code:
            continue
        if module.partition(".")[0] != "ccbench":
            libraries.add(module.partition(".")[0])
        elif name not in (WHOLE, BODY) and _source(f"{module}.{name}") and name not in _bindings(module):
            waiting.append((f"{module}.{name}", WHOLE))
        elif _source(module):
            code[each], used = _read(module, name)
            waiting += used
    return Reached({each: text for each, text in code.items() if text}, frozenset(libraries))


@cache
def _source(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


@cache
def _read(module: str, name: str) -> tuple[str, list[Name]]:
    """A name's code, and the names that it uses."""
    bindings = _bindings(module)
    if name == WHOLE:
        return "", [(module, each) for each in bindings]
    if name in _TABLES.get(module, ()):
        return "", []
    texts, used = [], [(module, BODY)]
    for binding in bindings.get(name, ()):
        if isinstance(binding, tuple):
            texts.append(repr(binding))  # which import a name stands for is code too
            used.append(binding)
            continue
        nodes: list[ast.AST] = []
        texts.append(_dump(binding, nodes))
        used += [
            (module, each) for each in {n.id for n in nodes if isinstance(n, ast.Name)} & bindings.keys()
        ]
        used += [target for n in nodes if not isinstance(n, ast.Name) for _, target in _imports(n)]
    if module in _TABLES:
        used = [each for each in used if not each[0].startswith(_NOT_FROM_TABLES)]
    return "\n".join(texts), used


@cache
def _bindings(module: str) -> dict[str, list[ast.stmt | Name]]:
    """What defines each of a module's names: statements of its own, or another module's name."""
    path = _source(module)
    assert path is not None, module
    tree = ast.parse(path.read_bytes())
    _prune(tree)
    bindings: dict[str, list[ast.stmt | Name]] = {BODY: []}
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias, target in _imports(node):
                bindings.setdefault(alias, []).append(target)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            bindings.setdefault(node.name, []).append(node)
        elif (name := _assigned(node)) and (module in _TABLES or name == "__all__"):
            bindings.setdefault(name, []).append(node)
        else:
            bindings[BODY].append(node)
    return bindings


def _assigned(node: ast.stmt) -> str | None:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    return target.id if isinstance(target, ast.Name) else None


def _imports(node: ast.AST) -> Iterator[tuple[str, Name]]:
    if isinstance(node, ast.Import):
        yield from ((each.asname or each.name.partition(".")[0], (each.name, WHOLE)) for each in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((each.asname or each.name, (str(node.module), each.name)) for each in node.names)


def _dump(node: object, references: list[ast.AST]) -> str:
    """Text for a tree, the same in every Python (`ast.dump`'s is not). Collects its names and imports."""
    if isinstance(node, ast.Name):
        references.append(node)
        return node.id
    if isinstance(node, list):
        return f"[{','.join([_dump(each, references) for each in node])}]"
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.stmt):
        _prune(node)
    if isinstance(node, ast.Import | ast.ImportFrom):
        references.append(node)
    fields = [(name, getattr(node, name, None)) for name in node._fields if name not in _IGNORED_FIELDS]
    parts = [f"{name}={_dump(value, references)}" for name, value in fields if value not in (None, [])]
    return f"{type(node).__name__}({','.join(parts)})"


def _prune(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node, clean=False):
        node.body = node.body[1:]
    elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        if getattr(node.exc.func, "id", "").endswith("Error"):  # any other exception may carry a result
            node.exc = node.exc.func
    elif isinstance(node, ast.Assert):
        node.msg = None
