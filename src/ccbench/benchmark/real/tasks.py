"""The public tasks, written as a config would. docs/scoreboard.md says what each can and cannot show."""

from typing import Any

_TWO_LABS = {
    "data": "lcl_montgomery_pickrell",
    "test": "sex",
    "batch": "study",
    "control_column": "housekeeping",
    "exclude": "NA12892",  # labelled female, but has Y reads
}
_BY_LAB = [
    {"samples": samples, "where": {"study": study, "sex": sex}}
    for study, sizes in (("Montgomery", (20, 5)), ("Pickrell", (5, 20)))
    for sex, samples in zip(("male", "female"), sizes, strict=True)
]


def _knock_out(size: int) -> dict[str, Any]:
    draw = [{"samples": size, "where": {"mutant": mutant}} for mutant in (0, 1)]
    return {
        "data": "yeast_snf2",
        "test": "mutant",
        "where": {"bad_replicate": 0, "half": "test"},
        "draw": draw,
    }


def _mock(size: int) -> dict[str, Any]:
    draw = [{"samples": size}] * 2
    return {"data": "yeast_snf2", "mock": True, "where": {"bad_replicate": 0, "mutant": 0}, "draw": draw}


PUBLIC_TASKS: dict[str, dict[str, Any]] = {
    "sex-by-month": {"data": "lcl_sex_date", "test": "male", "batch": "month"},
    "sex": _TWO_LABS,
    "sex-by-lab": _TWO_LABS | {"draw": _BY_LAB},
    "spike-ins": {
        "data": "affy_latin_square",
        "test": "group",
        "batch": "wafer",
        "control_column": "affx_control",
    },
    "knock-out-3": _knock_out(3),
    "knock-out-6": _knock_out(6),
    "mock-3": _mock(3),
    "mock-6": _mock(6),
    "er": {"data": "breast_tcga", "test": "er", "batch": "site"},
    "sarcoma": {"data": "mirna_sarcoma", "test": "pmfh"},
}
