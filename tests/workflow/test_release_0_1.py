"""A config of release 0.1 gives the datasets, the numbers and the columns that it gave then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from workflow_runs import Project, plan

from ccbench.benchmark.config import load_config
from ccbench.benchmark.config.files import read_config_file

STORED = Path(__file__).with_name("release_0_1")


@pytest.fixture(scope="module")
def rerun(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("rerun"))
    shutil.copy(STORED / "background.tsv", project.folder)
    project.config = read_config_file(STORED / "ccbench.yaml")
    project.metrics()
    return project


@pytest.mark.parametrize("table", ["metrics.parquet", "summary.parquet"])
def test_every_stored_column_comes_out_the_same(rerun, table):
    then, now = (pd.read_parquet(folder / table) for folder in (STORED, rerun.results))
    # ISVA alone differs: it now runs to one answer, where it used to stop at one that depended on its seed.
    then, now = (each[~each["method"].isin(["isva", "isva-selected"])] for each in (then, now))
    columns = [name for name in then if not name.startswith("seconds")]
    pd.testing.assert_frame_equal(now[columns], then[columns], rtol=1e-4, atol=1e-8)

    schemas = [pq.read_schema(folder / table) for folder in (STORED, rerun.results)]
    assert all(schemas[1].field(field.name).type == field.type for field in schemas[0])
    assert [json.loads(schema.metadata[b"ccbench"])["format_version"] for schema in schemas] == [1, 1]


def test_the_datasets_are_the_same(rerun):
    for name, tables in json.loads((STORED / "datasets.json").read_text()).items():
        rerun.make(f"datasets/{name}/truth.tsv")
        for table, expected in tables.items():
            values = pd.read_table(rerun.results / f"datasets/{name}/{table}.tsv", index_col=0).to_numpy(
                float
            )
            by_row = np.arange(1, len(values) + 1)[:, None] * values
            assert (by_row**2).sum() == pytest.approx(expected, rel=1e-6), (name, table)


def test_the_config_recorded_in_stored_results_is_still_valid(monkeypatch):
    monkeypatch.chdir(STORED)
    recorded = json.loads(pq.read_schema("metrics.parquet").metadata[b"ccbench"])["config"]
    assert load_config(recorded).experiments["one"].fit_k == 5


@pytest.mark.parametrize("values", [{"background": "geuvadis"}, {"samples": 43}])
def test_newer_experiments_refuse_no_setting_that_ran_everything(values):
    assert {"correlated", "counts", "k"} <= {grid.name for grid in plan(values).grids}
