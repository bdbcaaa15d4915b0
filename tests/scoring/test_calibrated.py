import numpy as np
import pytest
from scipy import stats

from ccbench.scoring.calibrated import CALIBRATED, INFLATED, UNDECIDED, calibration, half_width, rate_error


def test_the_interval_is_students():
    assert half_width(2, 10) == pytest.approx(stats.t.interval(0.95, 9, scale=2)[1])
    assert half_width(2, 10, chances=5) == pytest.approx(stats.t.interval(0.99, 9, scale=2)[1])


@pytest.mark.parametrize(
    ("rates", "replicates", "expected"),
    [
        ([0.01, 0.0127], 10, CALIBRATED),
        ([0.01, 0.0128], 10, UNDECIDED),
        ([0.0173], 10, INFLATED),
        ([0.0173, 0.01], 10, UNDECIDED),  # two chances to look inflated
        ([0.0177, 0.01], 10, INFLATED),
        ([0.01, np.nan], 10, UNDECIDED),
        ([0.001], 4, UNDECIDED),
        ([0.5], 4, UNDECIDED),
        ([], 10, UNDECIDED),
    ],
)
def test_verdicts(rates, replicates, expected):
    assert calibration(rates, 0.001, replicates) == expected


def test_replicates_that_agree_by_luck_keep_the_binomial_error():
    assert rate_error([0, 0.1], 5, 20) == pytest.approx([stats.bernoulli(0.01).std() / 10, 0.1])
