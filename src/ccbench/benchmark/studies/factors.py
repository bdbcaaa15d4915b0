"""The ISVA paper's analyses of factors: how many there are, and what each goes with."""

import numpy as np
import pandas as pd

from ccbench.benchmark.studies.paper import FACTOR_CALLS
from ccbench.data.factor_associations import factor_associations
from ccbench.data.preparation import Prepared
from ccbench.methods.choose_k import choose_k, count_above_published_bound
from ccbench.methods.components import principal_components
from ccbench.scoring.runner import run
from ccbench.simulation.seeds import generator
from ccbench.study import Study

_RULES = ("rmt-published", "rmt", "permutation")
_PREFIXES = {"SVA": "SV", "ISVA": "ISV"}


def factor_tables(prepared: Prepared, seed: int) -> dict[str, pd.DataFrame]:
    """A method that fails has no factors."""
    assert prepared.tested is not None
    study, confounders = prepared.study, list(prepared.settings["confounders"])
    sheet = prepared.sheet[list(dict.fromkeys([*prepared.tested.variables, *confounders]))]
    k = _k_table(study, seed)
    count = k.set_index(["data", "rule"])["k"]["centred", _RULES[0]]
    variances, components = principal_components(Study(study.expression), max(count, 1), False)
    factors = {"PCA": prepared.factor_frame(components, "PC")}
    for call in FACTOR_CALLS:
        fit = run(study, call, seed).fit
        factors[call.name] = prepared.factor_frame(fit.factors if fit else None, _PREFIXES[call.name])

    parts = [factor_associations(each, sheet).assign(method=name) for name, each in factors.items()]
    associations = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    associations = associations[["method", *associations.columns[:-1]]]
    ranked = associations[(associations["method"] != "PCA") & associations["variable"].isin(confounders)]
    ranked = ranked.sort_values("r2", ascending=False, kind="stable")
    return {
        "k": k,
        "components": pd.DataFrame(
            {"factor": factors["PCA"].columns, "share": variances / study.gram().trace()}
        ),
        "associations": associations,
        "best-factors": ranked.drop_duplicates(["method", "variable"]).sort_values(["variable", "method"]),
        "chips": _chip_table(ranked, factors, sheet[confounders or sheet.columns]),
    }


def _k_table(study: Study, seed: int) -> pd.DataFrame:
    centred = Study(study.expression)
    rows = [("residuals", rule, choose_k(study, rule, seed)) for rule in _RULES]
    rows += [("centred", rule, choose_k(centred, rule, seed)) for rule in _RULES[:2]]
    # Not through a Study: centring the genes again would cost a dimension, which the bound ignores.
    shuffled = np.cov(generator(seed, "shuffle").permuted(centred.centred(), axis=1))
    rows.append(("shuffled", _RULES[0], count_above_published_bound(shuffled, study.n_genes)))
    return pd.DataFrame(rows, columns=["data", "rule", "k"]).assign(
        samples=study.n_samples, genes=study.n_genes
    )


def _chip_table(
    ranked: pd.DataFrame, factors: dict[str, pd.DataFrame], confounders: pd.DataFrame
) -> pd.DataFrame:
    """Each sample's value on the two factors that follow the chips best: the confounder with most levels."""
    labels = confounders.select_dtypes(exclude="number")
    chip = labels.nunique().idxmax() if labels.size else confounders.columns[0]
    best = ranked[ranked["variable"] == chip].groupby("method").head(2)
    best = best.assign(rank=best.groupby("method").cumcount() + 1)
    samples = pd.DataFrame({"sample": confounders.index, "level": confounders[chip].to_numpy()})
    table = best[["method", "rank", "factor", "variable", "adjusted_r2", "f"]].merge(samples, how="cross")
    values = [factors[method][factor] for method, factor in zip(best["method"], best["factor"], strict=True)]
    return table.assign(value=np.concatenate([[], *values]))
