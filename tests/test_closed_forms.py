"""Scales and allowances that tests of error rates are too coarse to pin."""

import numpy as np
import pytest
from scipy import stats

from ccbench import associate
from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.calibration import allow_for_holes, genomic_control
from ccbench.methods.fitting import fit
from ccbench.methods.logo.estimate import estimate
from ccbench.methods.logo.factors import equivalent_factors
from ccbench.methods.logo.holes import find_holes
from ccbench.methods.logo.pattern import find_pattern
from ccbench.methods.logo.rotation import rotate
from ccbench.stats.counts import log_cpm
from ccbench.stats.qvalue import qvalues
from ccbench.study import Factors, Matrix, Study

X = np.tile([0.0, 1.0], 20)


def test_log_cpm_is_in_doublings():
    counts = np.tile([6.0, 14.0, 999_980.0], (2, 1))  # a million reads, and the prior count is 2
    assert log_cpm(counts)[0, :2] == pytest.approx([3, 4])


def test_the_log2_transform_is_in_doublings(data):
    matrix, sheet = data
    intensities = 2**matrix
    intensities.iloc[100:] = np.tile(intensities.iloc[100:, :1], 36)  # a steady majority: no sample is scaled
    result = associate(intensities, sheet, test="group", transform="log2", method="none")
    np.testing.assert_allclose(result.normalised.iloc[:100], np.log2(intensities.iloc[:100] + 1))


def test_the_uncorrected_columns_are_those_of_least_squares(data, least_squares):
    matrix, sheet = data
    table = associate(matrix, sheet, test="group", method="pca", k=2).table
    tests = [least_squares(gene, sheet["group"] == "control") for gene in matrix.to_numpy()]
    effect, p = [test[0][0] for test in tests], np.array([test[2] for test in tests])
    found = table[["uncorrected_effect", "uncorrected_p", "uncorrected_q"]]
    np.testing.assert_allclose(found.T, [effect, p, qvalues(p)], rtol=1e-6)


@pytest.fixture
def holed():
    """A study whose holes are filled with nonsense, and its values with NaN in their place."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 200)) + rng.normal(size=(40, 2)) @ rng.normal(size=(2, 200))
    missing = rng.random(values.shape) < 0.2
    return Study(Matrix(np.where(missing, 1, values), missing=missing), X), np.where(missing, np.nan, values)


def test_mending_a_regression_on_filled_values_gives_that_on_the_observed_ones(holed, least_squares):
    study, observed = holed
    factors = np.random.default_rng(1).normal(size=(40, 2))
    mended = allow_for_holes(adjusted_test(Study(study.expression, X), Factors(factors)), study)
    expected = [np.hstack(least_squares(gene, X, factors)) for gene in observed.T]
    np.testing.assert_allclose(np.column_stack([mended.effect, mended.se, mended.p]), expected, rtol=1e-6)


def test_logos_errors_change_with_holes_as_those_of_least_squares_do(holed, least_squares):
    study, observed = holed
    result = estimate(Study(study.expression, X))
    factors = equivalent_factors(result.rotation, result.held_out.contrast, df_per_axis=8)
    holes = find_holes(study, result.rotation, result.held_out.contrast, result.triangle)
    before, after = (
        np.array([least_squares(gene, X, factors)[1][0] for gene in values.T])
        for values in (study.expression, observed)
    )
    np.testing.assert_allclose(holes.widening.ravel() * np.sqrt(holes.variance), after / before, rtol=1e-6)


def test_the_pattern_goes_with_a_random_x_no_more_often_than_its_p_says():
    rng = np.random.default_rng(2)
    values = rng.normal(size=(48, 200)) + rng.normal(size=(48, 12)) @ rng.normal(size=(12, 200))
    p = []
    for x in rng.normal(size=(400, 48)):
        pattern = find_pattern(rotate(Study(values, x)), np.zeros((1, 200)), np.ones(48))
        p.append(pattern.p)
    assert np.mean(np.array(p) < 0.1) < 0.145  # three standard errors above


def test_genomic_control_leaves_effect_error_and_p_in_agreement():
    rng = np.random.default_rng(3)
    values = rng.normal(size=(40, 200)) + np.outer(X, rng.normal(size=200))
    result = genomic_control(fit(Study(values, X), "none"))
    assert result.diagnostics["genomic_inflation"] > 2
    np.testing.assert_allclose(result.p, 2 * stats.t.sf(abs(result.effect / result.se), 38), rtol=1e-6)
