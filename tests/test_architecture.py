import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import ccbench

PACKAGE = Path(ccbench.__file__).parent
LAYERS = [
    "errors", "options", "stats", "study", "methods", "simulation", "io", "data", "scoring", "reports",
    "analysis", "benchmark", "cli",
]  # fmt: skip
LEVEL = {name: level for level, layer in enumerate(LAYERS) for name in layer.split()}
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: fingerprints follow absolute imports only"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way():
    backwards = []
    for path in MODULES:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        used = {name.split(".")[1] for name in imports(path) if name.startswith("ccbench.")} - {own}
        backwards += [(path.name, other) for other in used if LEVEL[other] >= LEVEL[own]]
    assert backwards == []


def test_no_modules_import_each_other_in_a_circle():
    paths = {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in MODULES}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imports(path)} & paths.keys()
        for module, path in paths.items()
    }
    assert any(graph.values())
    TopologicalSorter(graph).prepare()  # raises an error that names the circle


def test_the_package_does_not_import_snakemake():
    assert [
        path.name for path in MODULES if any(name.startswith("snakemake") for name in imports(path))
    ] == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("ccbench.benchmark.jobs.fit", "pandas matplotlib sklearn scipy.stats pydantic"),
        ("ccbench.cli", "numpy"),
    ],
)
def test_what_starts_often_imports_little(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(heavy.split()) & set(loaded.split()) == set()
