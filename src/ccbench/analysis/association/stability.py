"""How often each gene is called when the method, K and the seed change."""

import numpy as np
import pandas as pd

from ccbench.analysis.options import CALL_Q
from ccbench.methods.call import Call
from ccbench.methods.choose_k import choose_k
from ccbench.methods.registry import largest_k, lookup, panel
from ccbench.scoring.runner import run
from ccbench.stats.linalg import Array
from ccbench.study import Study

_SEEDS = 3


def stability(study: Study, call: Call, seed: int) -> tuple[Array, pd.DataFrame]:
    """Return the share of successful runs that call each of the study's genes, and a table of the runs.

    Each method runs at half, once and twice K. At K itself, a random method runs with several seeds.
    With several contrasts, it is the first that counts.
    """
    middle = choose_k(study, call.k, seed) if isinstance(call.k, str) else call.k
    largest = largest_k(study.n_samples, study.n_genes, study.basis.shape[1])
    sizes = sorted({middle // 2, middle, max(middle, min(max(2 * middle, 1), largest // 2))})
    calls = np.zeros(study.n_genes)
    runs = []
    for name in dict.fromkeys((call.method, *panel("stability"))):
        entry = lookup(name)
        if study.tested.shape[1] > 1 and not entry.multi_level and len(study.design.contrasts) != 1:
            continue
        for size in sizes if entry.uses_k else [middle]:
            for run_seed in range(seed, seed + (_SEEDS if entry.random and size == middle else 1)):
                fit, error, _ = run(
                    study, Call(name, size, call.options if name == call.method else {}), run_seed
                )
                called = np.zeros(study.n_genes) if fit is None else fit.q < CALL_Q
                calls += called
                runs.append((name, size if entry.uses_k else None, run_seed, fit and called.sum(), error))
    table = pd.DataFrame(runs, columns=["method", "k", "seed", "calls", "error"])
    return calls / table["calls"].count(), table.astype({"k": "Int64", "calls": "Int64"})
