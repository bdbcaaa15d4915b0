import re
import shlex

import numpy as np
import pandas as pd
import pytest

from ccbench.data.variables import interpret, levels_of, without_codes
from ccbench.errors import InputError
from ccbench.io.cells import as_text


def test_ages_that_anndata_made_categories_are_read_as_in_a_file():
    text = pd.Series([*map(str, range(30, 70, 3)), "NA", "30"], name="age")
    np.testing.assert_array_equal(interpret(text.astype("category")), [*range(30, 70, 3), np.nan, 30])


@pytest.mark.parametrize(("name", "numbers"), [("leiden", range(12)), ("plate", range(100, 160, 5))])
def test_numbered_categories_stay_levels(name, numbers):
    labels = list(map(str, numbers))
    assert set(levels_of(interpret(pd.Series(labels * 2, name=name, dtype="category")))) == set(labels)


@pytest.mark.parametrize("code", ["Don't know", "Not specified", "refused", "no data"])
def test_the_advice_for_a_non_answer_can_be_pasted_into_a_shell(code):
    sheet = pd.DataFrame({"ever smoked": ["yes", "no", code] * 2})
    with pytest.raises(InputError) as error:
        interpret(sheet["ever smoked"])
    advice = re.search("--sheet-missing (.*) to drop those samples, or --categorical (.*)", str(error.value))
    assert shlex.split(advice[2]) == ["ever smoked"]
    assert levels_of(interpret(without_codes(sheet, shlex.split(advice[1]))["ever smoked"])) == ["no", "yes"]


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (pd.Series([7.0, np.nan, 0.5, 7.0]), ["7", "", "0.5", "7"]),
        (pd.Series([" a", None, "b", " a"], dtype="category"), ["a", "", "b", "a"]),
        (pd.Series([3, None, 3], dtype="Int64"), ["3", "", "3"]),
        (pd.Series([True, 1, [2], None]), ["True", "1", "[2]", ""]),
    ],
)
def test_cells_as_text(cells, text):
    assert list(as_text(cells)) == text
