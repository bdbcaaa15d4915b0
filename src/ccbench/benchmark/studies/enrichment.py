"""Gene-set enrichment among the called features."""

from collections.abc import Mapping, Sequence

import pandas as pd
from scipy.stats import hypergeom

from ccbench.stats.linalg import Array


def enrichment(called: Array, symbols: Sequence[str], gene_sets: Mapping[str, set[str]]) -> pd.DataFrame:
    """A hypergeometric test per set, against all the features tested.

    `called` is a mask over the features, and `symbols` names each one's gene. Letter case is ignored.
    """
    names = pd.Index(symbols).str.upper()
    rows = []
    for name, members in gene_sets.items():
        inside = names.isin({member.upper() for member in members})
        overlap = int((inside & called).sum())
        p = hypergeom.sf(overlap - 1, called.size, inside.sum(), called.sum())
        rows.append((name, int(inside.sum()), overlap, p))
    return pd.DataFrame(rows, columns=["gene_set", "set_size", "overlap", "p"])
