"""Write `report.html`, and set aside figures that this config no longer makes."""

import platform
from importlib.metadata import version

import pandas as pd
import yaml

from ccbench.benchmark.figures.headline import on_claims, on_methods
from ccbench.benchmark.specs.presentation import FigureSpec, ReportSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import read_tsv
from ccbench.io.atomic import replacing
from ccbench.reports.pages import render

_PACKAGES = ("ccbench", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "snakemake")


def run(spec: ReportSpec, layout: Layout) -> None:
    claims = read_tsv(layout.claims)
    figures = [vars(each) | {"image": layout.figure(each.name, "png").read_bytes()} for each in spec.figures]
    real = [each for each in spec.figures if each.source == "scoreboard"]
    overview = figures.pop(0) if figures and (spec.figures[0].shown or real == spec.figures[:1]) else None
    sentences = on_methods(_overview_table(spec.figures[0], layout)) if overview and overview["shown"] else []
    rows = claims.astype(object).where(claims.notna(), None).to_dict("records")
    page = render(
        "benchmark.html",
        sentences=[*sentences, on_claims(claims)],
        overview=overview,
        figures=[figure for figure in figures if not figure["study"]],
        tested=[row for row in rows if row["value"] is not None],
        untested=[row for row in rows if row["value"] is None],
        studies=[
            {"name": name, "simulated": simulated, "tables": _study_tables(name, layout)}
            | {"figures": [figure for figure in figures if figure["study"] == name]}
            for name, simulated in spec.studies.items()
        ],
        **_failures(layout, bool(real)),
        config=yaml.safe_dump(spec.config, sort_keys=False, allow_unicode=True, default_flow_style=None),
        versions={"Python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
    )
    _set_aside_other_figures(spec, layout)
    with replacing(layout.report) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _overview_table(figure: FigureSpec, layout: Layout) -> pd.DataFrame:
    return read_tsv(layout.figure(figure.name, "tsv")).astype(
        dict.fromkeys(("scope", "method", "label"), str)
    )


def _failures(layout: Layout, real: bool) -> dict[str, object]:
    columns, filters = ["experiment", "method", "error", "converged"], [("threshold", "==", "p=0.01")]
    fits = pd.read_parquet(layout.metrics, columns=columns, filters=filters)
    if real:
        draws = read_tsv(layout.scoreboard_draws).rename(columns={"task": "experiment"})
        fits = draws.reindex(columns=columns) if fits.empty else pd.concat([fits, draws[columns[:3]]])
    failed = fits.groupby(["experiment", "method", "error"], sort=False).size().reset_index(name="fits")
    unconverged = fits[fits["converged"] < 1].groupby(["experiment", "method"], sort=False).size()
    return {"n_fits": len(fits), "failed": failed, "unconverged": unconverged.reset_index(name="fits")}


def _study_tables(study: str, layout: Layout) -> dict[str, pd.DataFrame]:
    k, best, sets = (
        read_tsv(layout.study_table(study, name)) for name in ("k", "best-factors", "enrichment")
    )
    best = best[["variable", "method", "factor", "adjusted_r2", "p"]].rename(
        columns={"adjusted_r2": "adjusted R²"}
    )
    failed = sets.dropna(subset="error")[["method", "error"]]
    sets = sets.drop(failed.index).convert_dtypes()
    methods = sets.drop_duplicates("method").set_index("method")
    lines = {
        "Covariates or factors used": [f"{n:.0f}" if pd.notna(n) else "–" for n in methods["covariates"]],
        f"Calls at q < {sets['q'].max():g}": methods["calls"].to_list(),
    }
    if (methods["tested"] != methods["calls"]).any():
        lines["Of those, in the chosen direction"] = methods["tested"].to_list()
    for name, own in sets.groupby("gene_set", sort=False):
        about = ", ".join([*own["role"].dropna()[:1], f"{own['set_size'].iloc[0]:.0f} features"])
        lines[f"{name} ({about})"] = [
            f"{n:.0f} (p = {p:.1g})" for n, p in zip(own["overlap"], own["p"], strict=True)
        ]
    return {
        "K by each rule": k[["data", "rule", "k"]],
        "Table 1: each confounder's best factor": best,
        "Tables 2 and 3: calls, and their overlap with gene sets (hypergeometric p)": pd.DataFrame.from_dict(
            lines, orient="index", columns=list(methods.index)
        ).reset_index(names=""),
    } | ({"Failed fits": failed} if len(failed) else {})


def _set_aside_other_figures(spec: ReportSpec, layout: Layout) -> None:
    """A figure from an earlier config must not pass for a current one. Users' own files stay put."""
    current = {figure.name: [*figure.formats, "tsv"] for figure in spec.figures}
    for trigger in layout.trigger("figure", "").glob("*"):
        for suffix in {"png", "pdf", "svg", "tsv"}.difference(current.get(trigger.name, [])):
            if (path := layout.figure(trigger.name, suffix)).exists():
                (layout.figures / "superseded").mkdir(exist_ok=True)
                path.replace(layout.figures / "superseded" / path.name)
