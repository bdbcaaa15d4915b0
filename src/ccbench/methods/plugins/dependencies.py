"""The files behind a plug-in, found by reading them: nothing is run."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from os.path import isdir, isfile  # unlike Path's, these take any text
from pathlib import Path
from typing import NamedTuple

from ccbench.methods.plugins.reference import Reference, resolve

R_SERVER = Path(__file__).with_name("server.R")

_CODE = (".py", ".r", ".c", ".cpp", ".stan")
_R_TOKEN = re.compile(r"""#.*|`[^`]*`|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'""")
_INSTALLED = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = Path(ast.__file__).resolve().parent  # pyenv and uv reach it through a symlink


class Dependencies(NamedTuple):
    files: tuple[Path, ...]  # its own, and the local ones that it imports or sources, however indirectly
    modules: frozenset[str]  # what else it imports
    digest: str  # of the files' contents and the function's name


_known: dict[Reference, tuple[Dependencies, list[object]]] = {}


def dependencies(text: str) -> Dependencies:
    """Cheap to ask again: the files are read anew only once one has changed."""
    reference = resolve(text)
    found, stamps = _known.get(reference, (None, None))
    if found is None or stamps != _stamps(found.files):
        found = _follow(reference)
        _known[reference] = found, _stamps(found.files)
    return found


def _stamps(files: Iterable[Path]) -> list[object]:
    watched = [path for file in files for path in (file, file.parent)]  # a folder changes with a new file
    return [path.exists() and (path.stat().st_ctime_ns, path.stat().st_size) for path in watched]


def _follow(reference: Reference) -> Dependencies:
    roots = [folder for entry in (*sys.path, ".") if _is_local(folder := Path(entry).resolve())]
    if isinstance(reference.source, Path):
        roots.insert(0, reference.source.parent)
        waiting = [reference.source]
    else:
        roots = [*_homes(reference.source), *roots]
        waiting = _module_files(reference.source, roots)
    own_package = "" if isinstance(reference.source, Path) else reference.source.partition(".")[0]
    contents: dict[Path, bytes] = {}
    modules = set()
    while waiting:
        if (file := waiting.pop().resolve()) in contents:
            continue
        contents[file] = code = file.read_bytes()
        imports, texts = _read_python(file, code) if file.suffix == ".py" else ([], _r_texts(code))
        near = [file.parent, *roots[:1], Path.cwd()]
        named = [path for text in texts for base in near if text and isdir(path := base / text)]  # noqa: PTH112
        waiting += _named_files(texts, near + named)
        if b"sys.path" in code:
            roots += [*named, file.parent, file.parent.parent]
        if re.search(rb"list\.files|\bdir\(|Sys\.glob", code) and file.suffix != ".py":
            waiting += [path for folder in named for path in sorted(folder.glob("*.[Rr]"))]
        for name, package in imports:
            own = name.partition(".")[0] == own_package
            files = _module_files(name, [package] if package else roots if own else filter(_is_local, roots))
            waiting += files
            if not (files or package):
                modules.add(name)
    hashes = sorted(hashlib.sha256(code).digest() for code in contents.values())
    server = R_SERVER.read_bytes() if reference.in_r else b""
    digest = hashlib.sha256(b"".join([reference.function.encode(), server, *hashes])).hexdigest()[:16]
    return Dependencies(tuple(contents), frozenset(modules), digest)


def _is_local(folder: Path) -> bool:
    return not (_INSTALLED & set(folder.parts) or folder.is_relative_to(_STANDARD_LIBRARY))


def _homes(module: str) -> list[Path]:
    """The folders that hold an installed module's top package."""
    spec = find_spec(module.partition(".")[0])
    assert spec is not None
    return [Path(place).parent for place in spec.submodule_search_locations or [str(spec.origin)]]


def _module_files(name: str, roots: Iterable[Path]) -> list[Path]:
    """What importing `name` would run from under these folders. ccbench has fingerprints of its own."""
    parts = name.split(".")
    if parts[0] == "ccbench":
        return []
    stems = [root.joinpath(*parts[: end + 1]) for root in roots for end in range(len(parts))]
    return [path for stem in stems for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file()]


def _named_files(texts: list[str], folders: list[Path]) -> Iterator[Path]:
    """Code that a string names, as `source` takes it. Data are left out: the plug-in may be writing them."""
    for text in texts:
        if text.lower().endswith(_CODE):
            paths = [Path.home() / text.removeprefix("~/")] if text.startswith("~/") else [Path(text)]
            paths += [Path(text.lstrip("/"))]  # the end of a path that is pasted together
            yield from (folder / path for folder in folders for path in paths if isfile(folder / path))  # noqa: PTH113


def _r_texts(code: bytes) -> list[str]:
    return list(dict.fromkeys(map("".join, _R_TOKEN.findall(code.decode(errors="replace")))))


def _read_python(file: Path, code: bytes) -> tuple[list[tuple[str, Path | None]], list[str]]:
    """Each name that it may import, with the package's folder if the import is relative; and its strings."""
    try:
        tree = ast.parse(code)
    except SyntaxError, ValueError:
        return [], []  # loading it will say why
    imports: list[tuple[str, Path | None]] = []
    texts = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(alias.name, None) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = file.parents[: node.level][-1] if node.level else None
            names = [node.module, *(f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)]
            imports += [(name, package) for name in names if name]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.append(node.value)
    if re.search(rb"import_module|__import__", code):
        imports += [(text, None) for text in texts if re.fullmatch(r"\w[\w.]{0,99}", text)]
    return imports, list(dict.fromkeys(texts))
