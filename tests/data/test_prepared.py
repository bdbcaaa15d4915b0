import numpy as np
import pytest

from ccbench.data.column_names import names_labels, names_processing, names_subject
from ccbench.data.preparation import prepare


@pytest.mark.parametrize(
    ("rule", "yes", "no"),
    [
        (
            names_processing,
            "batch BatchID seqbatch batch2 Sentrix_ID ScanDate rundate chip_type lab Flow_Cell source_site",
            "subtype label platelets template date_of_birth tumor_site update runx1 age",
        ),
        (names_subject, "patient Patient_ID donorid mouse.no SubjectID", "patient_age mouse_weight sample"),
        (
            names_labels,
            "BatchID SeqBatch batch2 flowcell pool cohort Sentrix_ID plate_number FID_id litter",
            "age lipid litter_size run_time patient_age pack_years day node_number",
        ),
    ],
)
def test_what_names_say(rule, yes, no):
    assert [name for name in f"{yes} {no}".split() if rule(name)] == yes.split()


def test_processing_variables_are_found_by_name_or_declared(data):
    matrix, sheet = data
    sheet = sheet.assign(lab=[None, *"ab" * 17, "a"], Run=sheet.index, plate=[1, 2, 3] * 12, chip="one")
    sheet.loc["s-3", "age"] = np.nan
    design = prepare(matrix, sheet, test="group", adjust="batch", categorical="batch", confounders="age")
    blocks = design.study.design.processing
    assert {name: block.shape[1] for name, block in blocks.items()} == {"age": 1, "lab": 1, "plate": 2}
    np.testing.assert_allclose(blocks["lab"][:3, 0], [17 / 35, 0, 1])
    np.testing.assert_allclose(blocks["age"][:, 0], sheet["age"].fillna(sheet["age"].mean()))
    assert design.block("Run") is None and design.block("stage").shape == (36, 2)


def test_values_and_vectors_return_to_the_samples(data):
    matrix, sheet = data
    matrix.iloc[4, 7], matrix.iloc[9] = np.nan, 1.0 * (sheet["group"] == "case")
    people = [f"{group}{number % 13}" for number, group in enumerate(sheet["group"])]
    prepared = prepare(matrix, sheet.assign(who=people), test="group", subject="who", adjust=None)
    np.testing.assert_array_equal(prepared.measured(), matrix.drop("g9").T)
    means = matrix.iloc[0].groupby(people).transform("mean")
    np.testing.assert_allclose(prepared.rows.to_samples(prepared.study.expression[:, :1])[:, 0], means)
    np.testing.assert_allclose(prepared.block("group"), prepared.study.tested)
