"""The numbers of one study that the ISVA paper's real-data claims are about."""

import numpy as np
import pandas as pd

from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import read_tsv


def study_scores(study: str, layout: Layout) -> pd.DataFrame:
    """A row per quantity that this study defines."""
    k, components, associations, best, chips, enrichment = (
        read_tsv(layout.study_table(study, name))
        for name in ("k", "components", "associations", "best-factors", "chips", "enrichment")
    )
    chosen = k.set_index(["data", "rule"])["k"]
    scores = {"k": chosen["centred", "rmt-published"], "k_shuffled": chosen["shuffled", "rmt-published"]}

    # Each component goes to the variable that it follows most closely. The tested variable is listed first.
    linked = associations[associations["method"] == "PCA"].merge(components)
    is_tested = linked["variable"] == linked["variable"].iloc[0]
    closest = (linked["p"] == linked.groupby("factor")["p"].transform("min")) & (linked["p"] < 0.001)
    scores["variance_ratio"] = (
        linked["share"][closest & ~is_tested].max() / linked["share"][closest & is_tested].max()
    )

    fit = (
        best.pivot(index="variable", columns="method", values="adjusted_r2")
        .reindex(columns=["SVA", "ISVA"])
        .dropna()
    )
    scores["isva_fits_better"] = (fit["ISVA"] >= fit["SVA"]).mean()
    if chips["level"].nunique() > 2:  # a two-level confounder is no set of chips
        r2 = chips.groupby(["method", "rank"])["adjusted_r2"].first()
        scores["chip_r2_gain"] = r2.get(("ISVA", 1), np.nan) - r2.get(("SVA", 1), np.nan)
        scores |= {f"{method.lower()}_second_r2": r2.get((method, 2), np.nan) for method in ("SVA", "ISVA")}
    for (role, method), p in enrichment.groupby(["role", "method"])["p"].min().items():
        scores[f"{role}_{method}"] = -np.log10(max(p, 1e-300))
    table = pd.DataFrame({"method": list(scores), "value": list(scores.values())}).dropna()
    return table.assign(background=study, samples=k["samples"][0], genes=k["genes"][0])
