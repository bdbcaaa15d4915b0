"""Which genes should be found: 1 for those that should, 0 for those that should not, else missing."""

import numpy as np
import pandas as pd
from scipy import stats

# The Y genes that most tissues express, and XIST.
_SEX_GENES = (
    *("RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "USP9Y", "UTY", "ZFY", "TMSB4Y", "PRKY", "NLGN4Y"),
    *("CYorf15A", "CYorf15B", "XIST"),
)


def truth(true: pd.Series, null: pd.Series) -> pd.Series:
    return pd.Series(np.select([true, null], [1, 0], np.nan), true.index)


def sex(symbols: pd.Series, chromosomes: pd.Series) -> pd.Series:
    return truth(symbols.isin(_SEX_GENES), chromosomes.isin([str(number) for number in range(1, 23)]))


def replication(logs: pd.DataFrame, group: pd.Series) -> pd.Series:
    """From another cohort."""
    tests = _t_tests(logs, group)
    return truth(tests["bh"] < 0.001, tests["p"] > 0.5)


def uniform_handling(counts: pd.DataFrame, group: pd.Series) -> pd.Series:
    """From the same samples, sequenced again without handling effects."""
    tests = _t_tests(np.log2(counts / counts.sum() * 1e6 + 1)[counts.mean(axis=1) >= 5], group)
    return truth(tests["p"] < 0.01, tests["p"] > 0.2)


def further_replicates(counts: pd.DataFrame, group: pd.Series) -> pd.Series:
    """From replicates that no task draws, scaled by the median of ratios."""
    logs = np.log(counts[(counts > 0).all(axis=1)])
    scaled = counts / np.exp(logs.sub(logs.mean(axis=1), axis=0).median())
    tests = _t_tests(np.log2(scaled + 1)[counts.any(axis=1)], group).loc[counts.mean(axis=1) >= 10]
    size = tests["change"].abs()
    return truth((tests["bh"] < 0.001) & (size > 0.5), (tests["p"] > 0.2) & (size < 0.1))


def _t_tests(logs: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
    """SciPy's tests, so that a truth owes nothing to the code that it judges."""
    ones, zeros = (logs[group.index[group == level]] for level in (1, 0))
    p = stats.ttest_ind(ones, zeros, axis=1).pvalue
    change = ones.mean(axis=1) - zeros.mean(axis=1)
    return pd.DataFrame({"change": change, "p": p, "bh": stats.false_discovery_control(p)})
