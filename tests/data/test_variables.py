import numpy as np
import pandas as pd
import pytest

from ccbench import InputError
from ccbench.data.preparation import prepare

MATRIX = np.random.default_rng(0).normal(size=(24, 30))


def read(name, cells, dtype=object, **options):
    column = pd.Series((cells.split() * 24)[:24], dtype=dtype)
    return prepare(MATRIX, pd.DataFrame({name: column}), test=name, **options)


AGES = " ".join(str(30 + 2 * step) for step in range(22))
BARCODES = "200526210010 200526210044 200598350080"
# A column and its cells; what settles the doubt; and what is then read.
DOUBTS = [
    ("genotype", "WT het null", "categorical", "het 8, null 8, WT 8"),
    ("genotype", "WT het NULL", "sheet_missing=NULL", "het 8, WT 8."),
    ("genotype", "WT Db/db db/db", "categorical", "Db/db 8, db/db 8, WT 8"),
    ("genotype", "AaBb aabb AABB", "categorical", "AABB 8, AaBb 8, aabb 8"),
    ("group", "a b unknown", "sheet_missing=group=Unknown", "a 8, b 8."),
    ("group", "a b ?", "sheet_missing=?", "a 8, b 8."),
    ("er", "pos neg -", "sheet_missing=-", "neg 8, pos 8."),
    ("age", f"{AGES} 999 999", "sheet_missing=age=999.0", "Range of age: 30 to 72."),
    ("age", f"{AGES} 999 999", "numeric", "Range of age: 30 to 999."),
    ("age", f"{AGES} ND ND", "sheet_missing=ND", "Range of age: 30 to 72."),
    ("status", "1 2 1 2 -9", "sheet_missing=-9", "Range of status: 1 to 2."),
    ("BatchID", "1 2 3", "categorical", "1 8, 2 8, 3 8"),
    ("pool", "1 2 3", "numeric", "Range of pool: 1 to 3."),
    ("anything", BARCODES, "categorical", "200526210010 8"),
    ("animal", "1.1 1.10 1.2", "categorical", "1.1 8, 1.10 8, 1.2 8"),
]


@pytest.mark.parametrize(("name", "cells", "option", "shown"), DOUBTS)
def test_a_doubt_stops_until_it_is_settled(name, cells, option, shown):
    key, _, value = option.partition("=")
    with pytest.raises(InputError, match=f"'{name}'.*--{key.replace('_', '-')}"):
        read(name, cells)
    assert shown in " ".join(read(name, cells, **{key: value or name}).describe())


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize(
    ("name", "cells", "shown"),
    [
        ("genotype", "WT null", "null 12, WT 12"),
        ("er", "+ - ++", "+ 8, ++ 8, - 8"),
        ("group", "case case Case base nan NA", "base 4, case 12."),
        ("code", "01 02 007", "01 8, 02 8, 007 8"),
    ],
)
def test_labels_that_have_one_reading(name, cells, shown, dtype):
    line = next(line for line in read(name, cells, dtype).describe() if line.startswith("Group"))
    assert sorted(line.removeprefix("Group sizes: ").rstrip(".").split(", ")) == sorted(
        shown.rstrip(".").split(", ")
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [("dose", "0 1 10 100 null"), ("grade", "1 2 3"), ("batch", "1 2"), ("litter_size", "4 7 9")],
)
def test_other_numbers_stay_quantities(name, cells):
    assert read(name, cells).tested.levels == ()


def test_a_level_is_found_by_its_value():
    assert read("dose", "0.50 1.0 2.0", reference=0.5).tested.levels == ("1", "2")
    with pytest.raises(InputError, match=r"'-9'.*--sheet-missing"):
        read("status", "1 2 -9", reference=1)


def test_subjects_keep_their_spelling():
    sheet = pd.DataFrame({"animal": [f"1.{number}" for number in range(1, 25)], "x": [0, 1] * 12})
    assert prepare(MATRIX, sheet, test="x", subject="animal").study.n_samples == 24
    with pytest.raises(InputError, match="'unknown'"):
        prepare(MATRIX, sheet.replace(["1.3", "1.5"], "unknown"), test="x", subject="animal")
    with pytest.raises(InputError, match="'animal' has a different label for every sample"):
        prepare(MATRIX, sheet, test="x", adjust="animal", categorical="animal")


def test_a_thousands_separator_asks_for_the_decimal_mark():
    with pytest.raises(InputError, match="--decimal"):
        read("weight", "1,204.5 980.5 1,010.0")
    assert "Range of weight: 980.5 to 1204.5." in read("weight", "1,204.5 980.5", decimal="point").describe()
