import numpy as np
from scipy import stats

import ccbench
from ccbench.stats.qvalue import qvalues


def test_a_hole_near_one_is_not_taken_for_a_lack_of_nulls():
    p = np.random.default_rng(0).random(2000)
    p[10:] = np.minimum(p[10:], 0.7)
    p[0] = 0.99
    np.testing.assert_allclose(qvalues(p), stats.false_discovery_control(p))


def test_sparse_null_counts_give_no_calls_and_a_note():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.05, (100, 2000))
    result = ccbench.associate(counts, rng.permutation(100) < 10, transform="none")
    assert not (result.table["q"] < 0.05).any()
    assert any("q-values take it as 1" in note for note in result.notes)
