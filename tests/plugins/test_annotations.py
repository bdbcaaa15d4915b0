"""A plug-in's annotations convert its options, and may name types that exist only for a type checker."""

import numpy as np
import pytest

from ccbench.errors import FitError, InputError
from ccbench.methods.fitting import fit

IMPORTS = """
from typing import TYPE_CHECKING, Literal
import numpy as np
from ccbench.study import Factors
if TYPE_CHECKING:
    from collections.abc import Sequence
    from ccbench.study import Study
"""


@pytest.fixture(params=["", "from __future__ import annotations"], ids=["deferred", "stringified"])
def write_plugin(request, write):
    return lambda code: write("plugin.py", f"{request.param}{IMPORTS}{code}")


def test_fit_accepts_a_type_checking_import(write_plugin, study):
    plugin = write_plugin(
        "def fit(study: Study, k: int) -> Factors:\n"
        "    return Factors(np.linalg.svd(study.centred(), full_matrices=False)[0][:, :k])"
    )
    np.testing.assert_allclose(fit(study, plugin, 2).p, fit(study, "pca", 2).p, rtol=1e-6)


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        ("float", "2", 2.0),
        ("str | None", "5", "5"),
        ("Literal['1', '2']", "1", "1"),
        # An annotation that cannot be evaluated is ignored, so the text is parsed as JSON.
        ("Sequence", "[1, 2]", [1, 2]),
        ("Sequence[int] | None", "[1, 2]", [1, 2]),
        ("list[Study]", "[1, 2]", [1, 2]),
        ("np.undefined", "3", 3),
        ("'the number of rounds'", "3", 3),
    ],
)
def test_fit_resolves_each_annotation_independently(write_plugin, study, annotation, text, expected):
    plugin = write_plugin(f"def fit(study: Study, value: {annotation} = None): raise ValueError([value])")
    with pytest.raises(FitError) as error:
        fit(study, plugin, options={"value": text})
    assert error.value.__cause__.args[0] == [expected]
    assert type(error.value.__cause__.args[0][0]) is type(expected)


def test_fit_rejects_an_option_whose_type_has_no_conversion(write_plugin, study):
    plugin = write_plugin("def fit(study, weights: np.ndarray | None = None): pass")
    with pytest.raises(InputError, match="weights"):
        fit(study, plugin, options={"weights": "[1, 2]"})


def test_fit_reports_an_invalid_annotation_as_a_fit_error(write, study):
    with pytest.raises(FitError, match="unsupported operand"):
        fit(study, write("plugin.py", "def fit(study: 'Study' | None): pass"))
