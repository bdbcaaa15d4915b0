"""The tables behind each figure of an association analysis."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ccbench.analysis.association.findings import Findings
from ccbench.analysis.options import CALL_Q
from ccbench.data.blocks import descriptive
from ccbench.data.factor_associations import factor_associations
from ccbench.errors import InputError, unknown
from ccbench.methods.components import principal_components
from ccbench.reports.figures.own_data import genes as of_genes
from ccbench.reports.figures.own_data import samples as of_samples
from ccbench.stats.linalg import Array, column_sum_squares, top_eigenpairs

MOST_FACTORS = 15
VARIABLE_GENES = 2000
HEATMAP_GENES = 40
_SPECTRUM = 30
_MOST_VARIABLES = 25
_MOST_CONTRASTS = 6


def figure(result: Findings, kind: str) -> Figure:
    if kind not in FIGURES:
        raise InputError(unknown("plot", kind, FIGURES))
    if (drawn := FIGURES[kind](result)) is None:
        raise InputError(f"this result has no {kind} plot")
    return drawn


def gene_names(result: Findings) -> Array:
    """A name for each row of the input: its symbol where the matrix has those, and otherwise its ID."""
    annotation, ids = result.prepared.annotation, result.prepared.genes.astype(str).to_numpy()
    named = annotation.filter(regex="(?i)symbol|gene.?name").iloc[:, :1].to_numpy(object, na_value="")
    return np.where(named[:, 0] == "", ids, named[:, 0]) if named.size else ids


def tests(result: Findings) -> dict[str, pd.DataFrame]:
    """By contrast, the rows of the study's genes, with their `name`, strongest first, at their `position`."""
    prepared, size = result.prepared, result.prepared.kept.size
    names = list(result.fit.contrasts) if len(result.fit.contrasts) > 1 else [""]
    found = {}
    for number, name in enumerate(names[:_MOST_CONTRASTS]):
        rows = result.table.iloc[number * size : (number + 1) * size, prepared.annotation.shape[1] :]
        rows = rows.assign(name=gene_names(result))[prepared.kept].assign(
            position=range(prepared.study.n_genes)
        )
        found[name] = rows.dropna(subset="q").sort_values(["q", "p"], kind="stable")
    return found


def _volcano(result: Findings) -> Figure | None:
    method, grid = result.settings["method"], {}
    readings = {f"{name} reading": f"{name}_" for name in result.fit.readings}
    for contrast, rows in tests(result).items():
        for title, prefix in (readings or {"no correction": "uncorrected_", method: ""}).items():
            effects = rows.filter(regex=f"^{prefix}effect").dropna(axis=1, how="all").to_numpy()
            if effects.size and title != "none":
                called = np.where(rows[f"{prefix}q"] < CALL_Q, "called", "")
                grid[contrast, title] = pd.DataFrame(
                    {
                        "name": rows["name"].to_numpy(),
                        "effect": effects[np.arange(len(effects)), np.abs(effects).argmax(axis=1)],
                        "p": rows[f"{prefix}p"].fillna(rows["q"]).to_numpy(),
                        "label": rows["evidence"].to_numpy() if readings else called,
                    }
                )
    return (
        of_genes.volcano(grid, "effect" if result.fit.df_tested == 1 else "largest effect") if grid else None
    )


def _p_values(result: Findings) -> Figure:
    rows, method = next(iter(tests(result).values())), result.settings["method"]
    series = {"no correction": rows["uncorrected_p"]}
    series |= {f"{name} reading": rows[f"{name}_p"] for name in result.fit.readings}
    if not result.fit.readings and method != "none" and rows["p"].notna().any():
        series[method] = rows["p"]
    return of_genes.p_values({name: p.to_numpy() for name, p in series.items()})


def _x(result: Findings, sheet: pd.DataFrame) -> pd.Series:
    """What to colour or place samples by."""
    assert result.prepared.tested is not None
    variables = list(result.prepared.tested.variables)
    if len(variables) > 1 and (sheet[variables].nunique() <= 6).all():
        labels = sheet[variables].astype(str).agg(":".join, axis=1)
        return labels.astype("category").rename(":".join(variables))
    return _as_shown(sheet[variables[0]])


def _as_shown(x: pd.Series) -> pd.Series:
    """Two numbers are two groups."""
    return (
        x.map("{:g}".format, na_action="ignore").astype("category")
        if x.dtype == float and x.nunique() == 2
        else x
    )


def _pattern(result: Findings) -> Figure | None:
    lead, prepared = result.fit.lead, result.prepared
    if lead is None or lead.reason == "unrelated":
        return None
    score = prepared.factor_frame(lead.score[:, None]).iloc[:, 0]
    rivals = [name for name in result.pattern.index[1:2] if name in prepared.sheet]
    variables = [descriptive(prepared.sheet[name], name in prepared.typed) for name in rivals]
    return of_samples.pattern(
        score, [_x(result, prepared.sheet), *(_as_shown(v) for v in variables if v is not None)]
    )


def _samples(result: Findings) -> Figure:
    genes = np.argsort(-result.prepared.study.sum_squares())[:VARIABLE_GENES]
    before = result.prepared.sample_values[:, genes]
    panels = {}
    for title, values in {
        "before": before,
        "after correction": result.correction.applied(before, genes),
    }.items():
        values = values - values.mean(axis=0)
        gram = values @ values.T
        variances, vectors = top_eigenpairs(gram, 2)
        names = [f"PC{number} ({share:.0%})" for number, share in enumerate(variances / gram.trace(), 1)]
        panels[title] = pd.DataFrame(vectors * np.sqrt(np.maximum(variances, 0)), columns=names)
    return of_samples.components(panels, _x(result, result.prepared.samples))


def _heatmap(result: Findings) -> Figure | None:
    by_contrast = tests(result).values()
    top = pd.concat([rows.head(HEATMAP_GENES // len(by_contrast)) for rows in by_contrast])
    top = top[top["q"] < CALL_Q].drop_duplicates("position")
    if top.empty:
        return None
    genes = top["position"].to_numpy()
    values = result.correction.applied(result.prepared.measured()[:, genes], genes)
    return of_samples.heatmap(pd.DataFrame(values.T, top["name"]), _x(result, result.prepared.samples))


def _components(result: Findings) -> tuple[Array, Array]:
    study = result.prepared.study
    return principal_components(study, min(_SPECTRUM, study.n_samples - 1), False)


def _spectrum(result: Findings) -> Figure:
    study = result.prepared.study
    total = study.sum_squares() - column_sum_squares(study.design_coordinates()[: study.null_basis.shape[1]])
    return of_samples.spectrum(_components(result)[0] / total.sum())


def _factors(result: Findings) -> Figure | None:
    shown = result.factors.iloc[:, :MOST_FACTORS]
    if shown.empty or result.fit.lead:
        shown = result.prepared.factor_frame(_components(result)[1][:, :10], "PC")
    found = factor_associations(shown, result.prepared.sheet)
    best = found.groupby("variable")["adjusted_r2"].max().astype(float).nlargest(_MOST_VARIABLES)
    return of_samples.factor_map(found[found["variable"].isin(best.index)]) if len(found) else None


FIGURES: dict[str, Callable[[Findings], Figure | None]] = {
    "volcano": _volcano,
    "p-values": _p_values,
    "pattern": _pattern,
    "samples": _samples,
    "heatmap": _heatmap,
    "spectrum": _spectrum,
    "factors": _factors,
}
