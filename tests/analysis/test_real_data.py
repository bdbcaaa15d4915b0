import numpy as np
import pandas as pd
import pytest

from ccbench import associate, audit
from ccbench.io.matrix import read_matrix
from ccbench.io.samples import read_sheet

DESIGNS = {
    "breast_scanb": {"test": "er", "adjust": "age"},
    "breast_sotiriou2003": {"test": "grade", "adjust": "size_cm"},
    "breast_nki": {"test": "grade", "categorical": "grade"},
    "breast_vdx": {"test": "er", "adjust": ["age", "size"]},
    "methyl27k_hnscc": {"test": "age_z", "adjust": "chip"},
    "bladderbatch": {"test": "cancer", "contrast": ["Cancer", "Normal"]},
    "lcl_montgomery_pickrell": {"test": "sex", "adjust": "study"},
    "gender_vawter": {"test": "sex", "subject": "patient"},
}


def inputs(shared_dir, name):
    folder = shared_dir / "data" / name
    sheet = read_sheet(folder / "samples.tsv")
    return read_matrix(folder / "expression.tsv.gz"), sheet.set_index(sheet.columns[0]).rename_axis("sample")


@pytest.mark.parametrize("name", DESIGNS)
def test_each_data_set_runs_through_both_analyses(shared_dir, name):
    data = inputs(shared_dir, name)
    table = associate(*data, **DESIGNS[name]).table
    assert (table["p"].between(0, 1) == (table["reason"] == "")).all()
    scores = audit(*data, **DESIGNS[name], methods=["none", "pca"], replicates=2, genes=200, cores=1).table
    assert scores["fpr"].notna().all()


def test_sex_from_raw_counts_puts_y_genes_first(shared_dir):
    table = associate(*inputs(shared_dir, "lcl_montgomery_pickrell"), test="sex").table
    genes = pd.read_csv(shared_dir / "data/lcl_montgomery_pickrell/genes.tsv", sep="\t", index_col=0)
    top = table.nsmallest(4, "p")
    assert (genes.loc[top.index, "chr"] == "Y").all() and (top["effect"] > 0).all()


@pytest.mark.slow
def test_random_labels_per_person_give_false_calls_only_if_subjects_are_ignored(shared_dir):
    matrix, sheet = inputs(shared_dir, "gender_vawter")
    people = sheet["patient"].unique()
    rng = np.random.default_rng(0)
    any_call = {None: 0, "patient": 0}
    for _ in range(30):
        sheet["x"] = sheet["patient"].isin(rng.permutation(people)[:5])
        for subject in any_call:
            any_call[subject] += (associate(matrix, sheet, test="x", subject=subject).table["q"] < 0.05).any()
    assert any_call["patient"] <= 5 < 12 <= any_call[None]


def test_a_geo_series_matrix_is_its_own_sample_sheet(shared_dir):
    path = shared_dir / "data/formats/GSE285754_series_matrix.txt.gz"
    result = associate(path, path, test="EV treatment")
    assert result.prepared.transform == "log2" and result.prepared.tested.reference == "No"


def test_the_default_keeps_er_and_labels_grade_in_real_tumours(shared_dir):
    matrix, sheet = inputs(shared_dir, "breast_scanb")
    er = associate(matrix, sheet[["er"]], test="er").table
    assert er["p"].idxmin() == "ESR1" and er["effect"]["ESR1"] == pytest.approx(5.65, abs=0.01)
    grade = associate(matrix, sheet[["grade"]], test="grade").table
    assert (grade["evidence"][grade["uncorrected_q"] < 0.05] != "").mean() > 0.9


def test_collapsed_factors_are_reported(shared_dir):
    result = associate(*inputs(shared_dir, "methyl27k_hnscc"), test="age_z", method="peer", k=7)
    assert "7 of peer's factors collapsed" in " ".join(result.warnings)
