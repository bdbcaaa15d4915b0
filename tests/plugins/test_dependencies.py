import os
import subprocess
import sys
from pathlib import Path

from ccbench.methods.plugins.dependencies import dependencies


def names(plugin):
    return {path.name for path in dependencies(plugin).files}


def test_python_imports_are_followed_through_local_files(write):
    write("tools/__init__.py", "from .inner import thing")
    write("tools/inner.py", "import mine, numpy\nfrom ccbench.methods import pca")
    for name in ("late.py", "lib/far.py", "by_name.py", "unused.py", "calls.log"):
        write(name, "")
    code = """
        import importlib, sys, tools
        sys.path.insert(0, "lib")
        import far
        importlib.import_module("by_name")
        def fit(study, k):
            import late
            open("calls.log", "a")
    """
    mine = write("mine.py", code)
    assert names(mine) == {"mine.py", "__init__.py", "inner.py", "late.py", "far.py", "by_name.py"}
    assert {"numpy", "ccbench.methods.pca"} <= dependencies(mine).modules


def test_r_sources_are_followed(write):
    write("a.R", "sys.source(file.path('lib', 'b.R'), environment())")
    for name in ("lib/b.R", "all/c.R", "unused.R"):
        write(name, "")
    code = """
        # don't source("unused.R")
        source("a.R")
        for (file in list.files("all", full.names = TRUE)) source(file)
    """
    assert names(write("mine.R", code)) == {"mine.R", "a.R", "b.R", "c.R"}


def test_the_digest_follows_contents_and_not_places(write):
    first, second = (write(f"{folder}/mine.py", "import helper") for folder in "ab")
    helper = write("a/helper.py", "A = 1")
    before = dependencies(first).digest
    assert dependencies(second).digest != before
    write("b/helper.py", "A = 1")
    write("a/unused.py", "")
    assert dependencies(second).digest == dependencies(first).digest == before
    assert dependencies(first + ":other").digest != before
    Path(helper).write_text("A = 22")
    assert dependencies(first).digest != before


def test_dependencies_excludes_a_standard_library_behind_a_symlink(write, tmp_path):
    (tmp_path / "python").symlink_to(sys.base_prefix)  # as pyenv and uv link a minor version to a patch
    code = f"from {dependencies.__module__} import dependencies; print(*dependencies('plugin.py').files)"
    plugin = write("plugin.py", "import json")
    environment = os.environ | {"PYTHONHOME": str(tmp_path / "python")}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert output.strip() == plugin
