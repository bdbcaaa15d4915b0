"""What every registered method promises, which includes all that plug-ins are only advised to."""

import numpy as np
import pytest

from ccbench.errors import InputError
from ccbench.methods.contract.checks import ADVISED, ESSENTIAL
from ccbench.methods.contract.studies import ingredients, study_of
from ccbench.methods.fitting import fit
from ccbench.methods.options import option_parameters
from ccbench.methods.registry import METHODS

pytestmark = pytest.mark.parametrize("name", METHODS)


@pytest.fixture(scope="module")
def used_study():
    """A study whose cache holds whatever any method leaves there."""
    study = study_of(**ingredients())
    for name in METHODS:
        fit(study, name, 4, seed=7)
    return study


@pytest.mark.parametrize("check", ESSENTIAL + ADVISED)
def test_the_contract(name, check):
    check(name)


def test_fit_is_as_the_registry_says(name):
    method, result = METHODS[name], fit(study_of(**ingredients()), name, 3)
    assert np.isnan(result.p).all() != method.gives_p
    assert result.effect is not None
    assert (result.se is not None) == method.gives_se
    if result.se is not None:
        assert np.ptp(result.effect / result.se - result.statistic) < 1e-8  # cate shifts by the median
    factors = result.lead.factors if result.lead else result.factors
    assert (factors is not None and factors.size > 0) == method.gives_factors
    if method.uses_k:
        assert result.k_used + result.progress.dropped == 3
    assert all(option.default is not option.empty for option in option_parameters(name).values())


def test_result_does_not_depend_on_other_methods_fits(name, used_study):
    after, alone = (fit(study, name, 3, seed=5) for study in (used_study, study_of(**ingredients())))
    np.testing.assert_array_equal([after.p, after.q], [alone.p, alone.q])


@pytest.mark.parametrize(("value", "message"), [(3.0, "constant"), (np.nan, "missing"), (np.inf, "infinite")])
def test_a_degenerate_gene_is_a_clear_error(name, value, message):
    given = ingredients()
    given["expression"][:, 5] = value
    with pytest.raises(InputError, match=message):
        fit(study_of(**given), name, 3)
