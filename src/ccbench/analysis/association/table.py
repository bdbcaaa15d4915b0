"""The table of results: a row per contrast and gene."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ccbench.analysis.options import CALL_Q
from ccbench.data.prepared import Prepared
from ccbench.stats.linalg import Array
from ccbench.stats.qvalue import benjamini_hochberg
from ccbench.study import Fit


def evidence(fit: Fit) -> Array:
    """Each gene's label, from a fit with two readings."""
    labels = {"specific": fit.readings["specific"].q < CALL_Q, "shared": fit.readings["total"].q < CALL_Q}
    return np.select(list(labels.values()), list(labels), "")


def results_table(
    prepared: Prepared, fit: Fit, plain: Fit, in_beta: Fit | None, further: Mapping[str, Array]
) -> pd.DataFrame:
    """`plain` has no correction, and `in_beta` the effects on the scale of beta values."""
    tests = fit.tests
    betas = [None] * len(tests) if in_beta is None else in_beta.tests
    seen = True if prepared.sample_missing is None else ~prepared.sample_missing
    further = {"mean": prepared.sample_values.mean(axis=0, where=seen), **further}
    parts = [_rows(prepared, *fits, further) for fits in zip(tests, plain.tests, betas, strict=True)]
    if len(parts) > 1:
        for name, part in zip(fit.contrasts, parts, strict=True):
            part.insert(0, "contrast", name)
    for part in parts:
        for position, (name, cells) in enumerate(prepared.annotation.items()):
            taken = name in part or name in ("gene", "contrast")
            part.insert(
                position, f"matrix_{name}" if taken else name, cells.to_numpy(), allow_duplicates=True
            )
    return pd.concat(parts)


def _rows(
    prepared: Prepared, fit: Fit, plain: Fit, in_beta: Fit | None, further: Mapping[str, Array]
) -> pd.DataFrame:
    assert prepared.tested is not None
    by_level: dict[str, Array | None] = {}

    def sized(name: str, values: Array | None) -> dict[str, Array | None]:
        """An F test leaves the column empty, and fills one for each level."""
        if fit.df_tested == 1:
            return {name: values}
        assert prepared.tested is not None
        for position, level in enumerate(prepared.tested.levels):
            by_level[f"{name}_{level}"] = None if values is None else values[:, position]
        return {name: None}

    columns = sized("effect", fit.effect) | sized("se", fit.se)
    columns |= {"statistic": fit.statistic, "p": fit.p, "q": fit.q}
    columns |= sized("uncorrected_effect", plain.effect) | {
        "uncorrected_p": plain.p,
        "uncorrected_q": plain.q,
    }
    columns |= {"bh": benjamini_hochberg(fit.p), **further}
    if in_beta is not None:
        columns |= sized("delta_beta", in_beta.effect)
    for name, reading in sorted(fit.readings.items()):
        columns |= sized(f"{name}_effect", reading.effect) | sized(f"{name}_se", reading.se)
        columns |= {f"{name}_p": reading.p, f"{name}_q": reading.q}

    # Where the observed samples cannot estimate the effect, a method would be testing filled-in values.
    untestable = np.isnan(fit.q) | np.isnan(plain.p)
    table = pd.DataFrame({name: np.nan if v is None else v for name, v in (columns | by_level).items()})
    table.loc[untestable] = np.nan
    if fit.readings:
        table.insert(table.columns.get_loc("bh"), "evidence", np.where(untestable, "", evidence(fit)))
    table = table.set_axis(np.flatnonzero(prepared.kept)).reindex(range(prepared.kept.size))
    reasons = prepared.reasons.copy()
    reasons[np.flatnonzero(prepared.kept)[untestable]] = "too few observed values"
    return table.fillna({"evidence": ""}).assign(reason=reasons).set_axis(prepared.genes.rename("gene"))
