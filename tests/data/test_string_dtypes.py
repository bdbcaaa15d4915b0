"""A data frame gives the same result whichever pandas dtype stores its text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from ccbench import associate, factors
from ccbench.data.subjects import Units

pytestmark = pytest.mark.parametrize(
    "dtype", [object, "str", "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string()), "category"]
)


def test_factors_keeps_covariate_names_when_samples_are_in_columns(data, dtype):
    matrix, _ = data
    values = np.random.default_rng(0).normal(size=(2, matrix.shape[1]))
    covariates = pd.DataFrame(values, columns=matrix.columns)
    covariates.insert(0, "ID", pd.Series(["pc1", "pc2"], dtype=dtype))
    table = factors(matrix, covariates, k=2).table
    assert list(table) == ["pc1", "pc2", "factor1", "factor2"]
    np.testing.assert_allclose(table[["pc1", "pc2"]], values.T)


def test_factors_excludes_a_duplicate_id_column_from_the_covariates(data, dtype):
    matrix, sample_table = data
    covariates = sample_table[["age"]].assign(library=sample_table.index.astype(dtype))
    assert list(factors(matrix, covariates, k=2).table) == ["age", "factor1", "factor2"]


def test_associate_matches_files_when_labels_are_missing(data, tmp_path, dtype):
    matrix, sample_table = data
    sample_table = sample_table[["group", "stage"]].reset_index(names="sample")
    sample_table.loc[0, "group"] = sample_table.loc[5, "stage"] = None
    matrix = matrix.reset_index(names="gene")
    matrix.to_csv(tmp_path / "matrix.csv", index=False)
    sample_table.to_csv(tmp_path / "samples.csv", index=False)
    options = {"test": "group", "adjust": "stage", "method": "none"}
    expected = associate(tmp_path / "matrix.csv", tmp_path / "samples.csv", **options)
    actual = associate(matrix.astype({"gene": dtype}), sample_table.astype(dtype), **options)
    assert actual.normalised.shape == (300, 34)
    pd.testing.assert_frame_equal(actual.table, expected.table)


def test_units_sheet_drops_a_label_that_is_missing_in_one_replicate(dtype):
    samples = pd.DataFrame({"person": list("aabb"), "plate": ["x", None, "y", "y"]}, dtype=dtype)
    assert list(Units(np.array([0, 0, 1, 1])).sheet(samples, ["person"])) == ["person"]
