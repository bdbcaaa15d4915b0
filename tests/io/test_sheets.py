import numpy as np
import pandas as pd
import pytest
from pandas.api.types import is_numeric_dtype

from ccbench import InputError
from ccbench.data.inputs import join_inputs
from ccbench.io.cells import decimal_mark, typed_column
from ccbench.io.gene_sets import read_gmt
from ccbench.io.tables import read_table

CLEAN = "sample,group,dose\n007,None,1.5\nNA,drug,NA\ns3,drug,2\n"
EXPECTED = pd.DataFrame(
    {"group": ["None", "drug", "drug"], "dose": [1.5, np.nan, 2]},
    pd.Index(["007", "NA", "s3"], name="sample"),
)


def read_samples(path, ids=EXPECTED.index):
    sheet = join_inputs(pd.DataFrame(np.eye(len(ids)) + 0.5, columns=ids), path, None)[0].sheet
    sheet = sheet.apply(
        lambda cells: cells if is_numeric_dtype(cells) else typed_column(cells.astype(object))
    )
    return sheet.infer_objects()


def write(tmp_path, text):
    (tmp_path / "s.txt").write_bytes(text.encode())
    return tmp_path / "s.txt"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", ";\r\n") + ";;;\r\n",
        "Samples of 2024\nExported by,someone\n\n" + CLEAN.replace(",", " , "),
        CLEAN.removeprefix("sample,"),
        "#" + CLEAN,
        "# exported, by me, today\n" + CLEAN + "# the end\n",
        "# made by a tool, in 2024, at noon\n#" + CLEAN.replace("dose\n", "dose\n#types,text,number\n"),
        CLEAN.replace("007,None", '"007","None\n"'),
        "group,dose,Sample ID\nNone,1.5,007\ndrug,,NA\ndrug,2,s3\n",
    ],
)
def test_each_way_of_saving_gives_the_same_sheet(tmp_path, text):
    pd.testing.assert_frame_equal(read_samples(write(tmp_path, text)), EXPECTED)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "h5ad"])
def test_binary_sheets(tmp_path, suffix):
    path = tmp_path / f"s.{suffix}"
    if suffix == "h5ad":
        pytest.importorskip("anndata").AnnData(np.ones((3, 2)), obs=EXPECTED.copy()).write_h5ad(path)
    else:
        {"xlsx": EXPECTED.to_excel, "parquet": EXPECTED.to_parquet}[suffix](path)
    pd.testing.assert_frame_equal(read_samples(path), EXPECTED, check_names=False)


def test_two_columns_under_a_title(tmp_path):
    sheet = read_samples(write(tmp_path, "My samples\n\nsample,cell type\na,B cell\nb,T cell\n"), ["a", "b"])
    assert sheet["cell type"].to_dict() == {"a": "B cell", "b": "T cell"}


def test_geo_characteristics_go_by_key_not_by_line(tmp_path):
    text = (
        '!Series_title\t"t"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"age: 30"\t"sex: F"\n!Sample_characteristics_ch1\t"sex: M"\t""\n'
    )
    sheet = read_samples(write(tmp_path, text), ["GSM1", "GSM2"])
    assert sheet["sex"].to_dict() == {"GSM1": "M", "GSM2": "F"}
    np.testing.assert_array_equal(sheet["age"], [30, np.nan])


def test_a_truncated_sheet_is_refused(tmp_path):
    with pytest.raises(InputError, match="truncated"):
        read_samples(write(tmp_path, CLEAN[:-5]))


def test_mixed_decimal_marks_are_refused():
    with pytest.raises(InputError, match="both like"):
        decimal_mark(["1,5", "2.5", "3.5"])


def test_a_repeated_heading_is_numbered(tmp_path):
    assert list(read_samples(write(tmp_path, CLEAN.replace("dose", "group")))) == ["group (1)", "group (2)"]


def test_a_table_stays_text(tmp_path):
    table = read_table(write(tmp_path, "probe\tsymbol\n007\tNA\n1e3\t\n"))
    assert table.to_dict("list") == {"probe": ["007", "1e3"], "symbol": ["NA", ""]}


def test_gene_sets(tmp_path):
    assert read_gmt(write(tmp_path, "A\t\tx\ty\t\r\n\nB\tlink\tNA\n")) == {"A": {"x", "y"}, "B": {"NA"}}
    with pytest.raises(InputError, match="line 1"):
        read_gmt(write(tmp_path, "A,link,x,y\n"))
