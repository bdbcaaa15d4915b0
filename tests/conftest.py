import os
import shutil
import subprocess
from pathlib import Path

import pytest

# Tests run side by side, and small products are slower on several threads anyway.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd


@pytest.fixture(scope="session")
def shared_dir():
    """Real data and reference outputs that may not be redistributed, in a folder beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data sets in ../shared, which are not distributed with ccbench")
    return folder


@pytest.fixture
def data():
    """A genes x samples matrix and its sheet. Two factors are hidden, and 15 genes respond to `group`."""
    rng = np.random.default_rng(1)
    ids = [f"s-{number}" for number in range(36)]
    sheet = pd.DataFrame(
        {
            "group": ["case", "control"] * 18,
            "stage": ["I"] * 12 + ["II"] * 12 + ["III"] * 12,
            "age": rng.normal(50, 10, 36),
            "batch": rng.permutation(36) % 4 + 1,
        },
        ids,
    )
    values = 8 + rng.normal(size=(300, 36)) + rng.normal(size=(300, 2)) @ rng.normal(size=(2, 36))
    values[:15] += 3.0 * (sheet["group"] == "case").to_numpy()
    return pd.DataFrame(values, [f"g{number}" for number in range(300)], ids), sheet


@pytest.fixture
def files(data, tmp_path):
    paths = [tmp_path / "expression.tsv", tmp_path / "samples.tsv"]
    for frame, path in zip(data, paths, strict=True):
        frame.to_csv(path, sep="\t")
    return [str(path) for path in paths]


@pytest.fixture(scope="session")
def least_squares():
    """The slow, obvious test of the `tested` columns: their effects, the standard errors and p."""
    from scipy import stats

    def test(y, tested, *covariates):
        seen = ~np.isnan(y)
        null = np.column_stack([np.ones(len(y)), *covariates]).astype(float)[seen]
        full = np.column_stack([np.asarray(tested, dtype=float)[seen], null])
        width, df = full.shape[1] - null.shape[1], len(full) - full.shape[1]
        (effect, [rss], *_), [null_rss] = np.linalg.lstsq(full, y[seen]), np.linalg.lstsq(null, y[seen])[1]
        se = np.sqrt(np.linalg.inv(full.T @ full).diagonal() * rss / df)
        return effect[:width], se[:width], stats.f.sf((null_rss - rss) / width / (rss / df), width, df)

    return test


@pytest.fixture
def run_r(tmp_path):
    """Run R code that needs a package, and return the numbers that it prints."""

    def run(package, code):
        if not shutil.which("Rscript"):
            pytest.skip("needs R")
        script = f"if (!require({package})) quit(status = 77); options(digits = 17); {code}"
        done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True)
        if done.returncode == 77:
            pytest.skip(f"needs R's {package}")
        assert done.returncode == 0, done.stderr
        return np.array(done.stdout.split(), dtype=float)

    return run
