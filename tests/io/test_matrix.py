import gzip
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ccbench import InputError
from ccbench.io import limits, text_matrix
from ccbench.io.matrix import read_matrix

CLEAN = "gene\t007\tNA\ts3\nA\t1.5\t2.25\t-3\nNA\t1000.5\tNA\t4\n007\t1\t2\t3\n"
EXPECTED = pd.DataFrame(
    [[1.5, 2.25, -3], [1000.5, np.nan, 4], [1, 2, 3]], ["A", "NA", "007"], ["007", "NA", "s3"], dtype=float
)
GEO = '!Series_title\t"t"\n\n!series_matrix_table_begin\n' + CLEAN + "!series_matrix_table_end\n"


def with_columns(header, *cells):
    rows = [line.split("\t") for line in CLEAN.splitlines()]
    return "".join(
        "\t".join([r[0], new, *r[1:]]) + "\n" for r, new in zip(rows, [header, *cells], strict=True)
    )


def write(tmp_path, text, name="m.txt"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return tmp_path / name


FORMS = {
    "clean": CLEAN,
    "commas": CLEAN.replace("\t", ","),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and comment": "My study\t\t\t\n\n# exported today\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", "\t\t\n  \n") + "\t\t\t\t\t\n",
    "spaces around cells": CLEAN.replace("\t", "\t "),
    "typographic minus": CLEAN.replace("-", "−"),
    "short header": CLEAN.removeprefix("gene\t"),
    "write.table's defaults": '"007" "NA" "s3"\n"A" 1.5 2.25 -3\n"NA" 1000.5 NA 4\n"007" 1 2 3\n',
    "row numbers": "".join(f"{n or ''}\t{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "numeric annotation": with_columns("Entrez ID\tLength", "1\t10", "2\t20", "3\t30"),
    "text annotation": with_columns("what it does", "a, b; c", "d", ""),
    "full-width comments": "#run\t1\t2\t3\n" + CLEAN.replace("\nA\t", "\n#arm\ta\tb\t3\nA\t"),
    "description first": "".join(f"description\t{line}\n" for line in CLEAN.splitlines()),
    "totals": CLEAN + "Total\t1003\t4.25\t4\n",
    "HTSeq tallies": CLEAN + "__no_feature\t9\t9\t9\n",
    "GCT 1.2": "#1.2\n3\t3\n" + with_columns("Description", "1", "2", "3"),
    "GCT 1.3": "#1.3\n3\t3\t1\t1\n"
    + with_columns("code", "1", "2", "3").replace("s3\n", "s3\ndose\tna\t1\t2\t3\n"),
    "GEO": GEO,
    "BED": "#chr\tstart\tend\t" + "\n1\t10\t11\t".join(CLEAN.splitlines()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_way_of_saving_gives_the_same_matrix(tmp_path, form):
    pd.testing.assert_frame_equal(read_matrix(write(tmp_path, FORMS[form])), EXPECTED)


def assert_files_are_read_unless_truncated(directory):
    for path in directory.iterdir():
        pd.testing.assert_frame_equal(read_matrix(path), EXPECTED)
        path.write_bytes(path.read_bytes()[:-30])
        with pytest.raises(InputError, match="truncated"):
            read_matrix(path)


def test_binary_formats(tmp_path):
    EXPECTED.to_parquet(tmp_path / "indexed.parquet")
    EXPECTED.reset_index(names="gene").to_parquet(tmp_path / "flat.parquet")
    with pd.ExcelWriter(tmp_path / "m.xlsx") as workbook:
        pd.DataFrame({"About this file": ["none"]}).to_excel(workbook, sheet_name="cover", index=False)
        EXPECTED.to_excel(workbook, sheet_name="values", startrow=2, startcol=1)
    write(tmp_path, gzip.compress(CLEAN.encode()), "m.TSV.GZ")
    assert_files_are_read_unless_truncated(tmp_path)


def test_read_matrix_reads_dense_and_sparse_h5ad(tmp_path):
    anndata = pytest.importorskip("anndata")
    anndata.AnnData(EXPECTED.T).write_h5ad(tmp_path / "dense.h5ad")
    data = anndata.AnnData(EXPECTED.T)
    data.X = sparse.csr_matrix(data.X)
    data.write_h5ad(tmp_path / "sparse.h5ad")
    assert_files_are_read_unless_truncated(tmp_path)


def test_read_matrix_names_the_package_to_install_for_h5ad(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(InputError, match=r"^.*pip install anndata.*Python 3\.14.*$"):
        read_matrix(write(tmp_path, "", "matrix.h5ad"))


def test_many_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(text_matrix, "_BLOCK_CELLS", 500)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), [f"g{i % 290}" for i in range(300)])
    frame.columns = ["a", "POS", "GC", "b"]
    frame.to_csv(tmp_path / "m.csv")
    pd.testing.assert_frame_equal(read_matrix(tmp_path / "m.csv"), frame, check_exact=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2.25", "oops"), "row 'A', column 'NA' holds 'oops'"),
        (CLEAN + "g\t1\t2\t3\n" * 100 + "late\t1\t2,5\t3\n", "row 'late', column 'NA' holds '2,5'"),
        (CLEAN.replace("-3", "-Inf"), "row 'A', column 's3' of the matrix is infinite"),
        (CLEAN[:-4], "truncated"),
        (CLEAN + "g\t1\t2\t3\n" * 100 + "late\t1", "'late' has 2 fields.*truncated"),
        (GEO.removesuffix("!series_matrix_table_end\n"), "truncated"),
        ("#1.2\n4\t3\n" + with_columns("Description", "a", "b", "c"), "promises 4 rows"),
        ("gene\ta\tb\nA\t1,234\t12\nB\t7\t9\n", "thousands"),
        ("gene;a;b\nA;1.234;12\nB;7;9\n", "thousands"),
        ("a\tb\n1.5\t2\n2.5\t3\n", "should hold each row's ID"),
        ("gene\ta\tb\n", "no values"),
        ("", "no table"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(write(tmp_path, text))


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="over the limit"):
        limits.check_size(30_000, 30_000)
    with pytest.raises(InputError, match="over the limit"):
        limits.check_analysis_size(30_000, 100)
    monkeypatch.setattr(limits, "available_memory", lambda: 100)
    with pytest.raises(InputError, match="memory"):
        read_matrix(write(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("name", "shape", "row", "column", "value"),
    [
        ("GSE285754_series_matrix.txt.gz", (757, 18), "1", "GSM8708195", 25.99),
        ("ovarian.gct", (500, 10), "C9orf152", "s516", 4.88153988660284),
        ("ovarian_write_table.txt", (500, 10), "C9orf152", "s516", 4.88153988660284),
        ("geuvadis_chr22.phenotypes.bed.gz", (100, 373), "ENSG00000237438.1", "HG00096", -0.380649691780917),
        ("geuvadis_chr22.covariates.txt.gz", (4, 373), "PC1", "HG00096", -0.0247),
        ("GEUVADIS.445_samples.covariates.txt", (26, 445), "PC1", "HG00096", -0.0240),
        ("featureCounts.txt", (300, 6), "U2", "HBR_1.bam", 0),
        ("geuvadis_TrQuantCount_head.tsv", (100, 91), "ENST00000469492.1", "NA06984", 0),
    ],
)
def test_real_files(shared_dir, name, shape, row, column, value):
    matrix = read_matrix(shared_dir / "data/formats" / name)
    assert (matrix.shape, matrix.index[0], matrix.columns[0], matrix.iat[0, 0]) == (shape, row, column, value)


def test_real_empty_geo_table(shared_dir):
    with pytest.raises(InputError, match="holds no values"):
        read_matrix(shared_dir / "data/formats/GSE99709_series_matrix.txt.gz")
