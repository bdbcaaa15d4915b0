import shutil
from textwrap import dedent

import pytest
from methods.studies import confounded_study


@pytest.fixture
def write(tmp_path):
    """Save a file, and return its path as text."""

    def save(name, code):
        if name.endswith(".R") and not shutil.which("Rscript"):
            pytest.skip("needs R")
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(code))
        return str(path)

    return save


@pytest.fixture
def study():
    return confounded_study(20, 60, n_covariates=0)
