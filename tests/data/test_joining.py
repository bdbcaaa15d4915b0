import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ccbench import InputError
from ccbench.data.inputs import join_inputs, load_matrix
from ccbench.io.options import ReadOptions

VALUES = np.random.default_rng(0).normal(8, 1, (9, 4)).round(2)
GENES = [f"g{number}" for number in range(9)]


def matrix(ids=("a1", "a2", "a3", "a4")):
    return pd.DataFrame(VALUES, GENES, ids).rename_axis("gene")


def join(expression, sheet, **options):
    return join_inputs(expression, sheet, None, ReadOptions(**options))[0]


def write(tmp_path, text, name="m.txt"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize(
    ("in_matrix", "in_sheet", "is_same"),
    [
        ("X1.a", "1-A", True),
        ("m_GFP.", "m_GFP+", True),
        ("s1", "star/s1/Aligned.sortedByCoord.out.bam", True),
        ("s1_ReadsPerGene.out.tab", "s1", True),
        ("knockout.sorted.bam", "knockout", True),
        ("m_GFP-", "m_GFP+", False),
        ("CD4+/CD8-", "CD4-/CD8+", False),
        ("007", "7", False),
        ("1.10", "1.1", False),
    ],
)
def test_which_spellings_name_one_sample(in_matrix, in_sheet, is_same):
    sheet = pd.DataFrame({"sample": ["a", "b", "c", in_sheet]})
    assert len(join(matrix(["a", "b", "c", in_matrix]), sheet).sheet) == 3 + is_same


@pytest.mark.parametrize(
    "text",
    [
        "Unnamed: 0,mouse,x\n1,2,b\n2,1,a\n3,4,d\n4,3,c\n",
        "id,mouse,x\n1,2,b\n2,1,a\n3,4,d\n4,3,c\n",
        "order,mouse,x\n4,2,b\n2,1,a\n1,4,d\n3,3,c\n",
        "mouse,x\n1,2,b\n2,1,a\n3,4,d\n4,3,c\n",
    ],
)
def test_two_columns_that_join_differently(tmp_path, text):
    inputs = matrix(list("1234")), write(tmp_path, text)
    with pytest.raises(InputError, match=r"join them differently.*--sample-column"):
        join(*inputs)
    assert list(join(*inputs, sample_column="Mouse").sheet["x"]) == list("abcd")


def test_row_numbers_are_ids_only_if_nothing_else_may_be(tmp_path):
    numbered = matrix(list("1234"))
    with pytest.raises(InputError, match="only the row numbers"):
        join(numbered, write(tmp_path, ",mouse,x\n1,M2,a\n2,M1,a\n3,M4,b\n4,M3,b\n"))
    assert list(join(numbered, write(tmp_path, ",x\n1,a\n2,a\n3,b\n4,b\n")).sheet["x"]) == list("aabb")


def test_numbered_samples_in_rows_are_not_joined_by_position(tmp_path):
    table = matrix([3, 1, 4, 2]).T.reset_index(names="mouse").set_axis(range(1, 5))
    sheet = pd.DataFrame({"sample": range(1, 5), "x": list("abcd")})
    table.to_csv(tmp_path / "m.csv")
    for source in (table, tmp_path / "m.csv"):
        with pytest.raises(InputError, match="--id-column"):
            join(source, sheet)
        assert list(join(source, sheet, id_column="mouse").sheet["x"]) == list("cadb")


def test_a_header_that_may_be_shifted(tmp_path):
    sheet = pd.DataFrame(index=matrix().columns)
    for corner, rest in (("gene", 1.5), ("hg38", 1.5), ("gene", "note")):
        extra = matrix().rename_axis(corner).assign(rest=rest).to_csv().replace(",rest", "")
        with pytest.raises(InputError, match="a field more than the header"):
            join(write(tmp_path, extra), sheet)
    from_r = write(tmp_path, matrix().to_csv(index_label=False))
    np.testing.assert_array_equal(join(from_r, sheet[1:]).matrix, VALUES.T[1:])
    with pytest.raises(InputError, match="--sheet-header-row"):
        join(matrix(), write(tmp_path, "a1,x\na2,x\na3,y\na4,y\n"))
    counts = (matrix() * 100).astype(int).to_csv(index=False)
    with pytest.raises(InputError, match="'a1' heads the column of row IDs"):
        join(write(tmp_path, counts), sheet)
    assert join(write(tmp_path, counts), sheet, id_column="none").matrix.shape == (4, 9)


def test_options_override_the_layout(tmp_path):
    text = matrix().assign(symbol=list("ABCDEFGHI")).to_csv(sep="\t").replace("8.13", "n.d.")
    path = write(tmp_path, "a\tb\tc\td\te\tf\n" + text.replace("\ng0", "\nkind\tx\tx\ty\ty\tkind\ng0"))
    with pytest.raises(InputError):
        load_matrix(path)
    loaded = load_matrix(path, ReadOptions(header_row=2, id_column="symbol", missing="n.d.", ignore="kind"))
    assert list(loaded.genes) == list("ABCDEFGHI") and list(loaded.annotation["gene"]) == GENES
    np.testing.assert_array_equal(loaded.matrix.T, np.where(VALUES == 8.13, np.nan, VALUES))


def test_orientation_without_a_sheet():
    assert load_matrix(matrix().T.rename_axis("sample")).matrix.shape == (4, 9)
    assert load_matrix(matrix().rename_axis("sample")).matrix.shape == (4, 9)  # as Xena heads its genes
    assert load_matrix(matrix().T, ReadOptions(samples_in="rows")).matrix.shape == (4, 9)


@pytest.mark.parametrize("form", ["bed", "parquet", "frame"])
@pytest.mark.parametrize("names", [GENES, None])
def test_bed_from_every_source(tmp_path, form, names):
    position = pd.DataFrame({"#chr": "chr1", "start": range(9), "end": range(1, 10), "name": names})
    bed = position.dropna(axis=1).join(matrix().reset_index(drop=True))
    bed.to_csv(tmp_path / "m.bed", sep="\t", index=False)
    bed.to_parquet(tmp_path / "m.parquet")
    loaded = load_matrix(bed if form == "frame" else tmp_path / f"m.{form}")
    assert loaded.genes[1] == (names[1] if names else "chr1:1-2")
    assert loaded.annotation.iloc[1].to_dict() == {"#chr": "chr1", "start": "1", "end": "2"}
    np.testing.assert_array_equal(loaded.matrix.T, VALUES)


def test_anndata_objects_and_files(tmp_path):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"x": list("aabb")}, ["Start", "b", "c", "Total"])
    data = anndata.AnnData(VALUES.T + 1, obs, pd.DataFrame({"symbol": list("ABCDEFGHI")}, GENES))
    data.layers["logs"] = sparse.csr_matrix(VALUES.T)
    data.write_h5ad(tmp_path / "a.h5ad")
    for source in (data, tmp_path / "a.h5ad", anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")):
        joined = join(source, None, layer="logs")
        np.testing.assert_array_equal(joined.matrix, VALUES.T)
        np.testing.assert_array_equal(join(source, None).matrix, VALUES.T + 1)
        assert list(joined.sheet["x"]) == list("aabb") and joined.annotation["symbol"][1] == "B"
        with pytest.raises(InputError, match="Did you mean 'logs'"):
            join(source, None, layer="log")
    np.testing.assert_array_equal(join(data.layers["logs"], None).matrix, VALUES.T)
