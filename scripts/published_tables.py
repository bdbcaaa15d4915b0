"""The docs' tables, as text, from the published run's."""

from typing import Any

import pandas as pd

from ccbench.benchmark.claims.verdicts import NOT_REPRODUCED, NOT_RUN, REPRODUCED, TOO_FEW
from ccbench.scoring.calibrated import LIMIT, NOMINAL
from ccbench.scoring.entrants import COMPARATORS, ENTRANTS

VERDICTS = (NOT_REPRODUCED, TOO_FEW, REPRODUCED)
CONTROLLED = " (genomic_control=True)"
HEADLINE = ["logo", "logo-auto", "leapp", "smartsva", "sva", "peer-supervised", "pca", "none"]
ON_SCOREBOARD = ["logo-auto", "logo", "none-moderated", "sva-moderated", "cate", "known-batch"]
CLEAR_LEAD = 0.03  # in TPR


def markdown(table: pd.DataFrame) -> str:
    lines = [
        table.columns,
        ["---"] * table.shape[1],
        *table.astype(object).fillna("–").itertuples(index=False),
    ]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _times(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:.{int(value < 9.95)}f}×"


def _with_error(rows: pd.DataFrame, metric: str, digits: int, unit: float = 1) -> pd.Series:
    mean, error = ((rows[name] / unit).map(f"{{:,.{digits}f}}".format) for name in (metric, f"{metric}_se"))
    return mean + " ± " + error


def _at(summary: pd.DataFrame, *experiments: str, threshold: str = "p=0.01") -> pd.DataFrame:
    return summary[summary["experiment"].isin(experiments) & (summary["threshold"] == threshold)]


def headline(overview: pd.DataFrame) -> pd.DataFrame:
    rows = overview.set_index("method").loc[HEADLINE]
    lines = {
        "Worst false positive rate, over nominal": rows["worst_inflation"].map(_times),
        "True effects found, at p < 0.01": rows["mean_tpr"].map("{:.0%}".format),
        "The same, at an equal false positive rate": rows["mean_tpr_matched"].map("{:.0%}".format),
    }
    labels = rows["label"].replace("logo-auto", "logo-auto (default)")
    return pd.DataFrame(lines).set_axis(labels).T.reset_index(names="")


def best_practice(overview: pd.DataFrame) -> pd.DataFrame:
    rows = overview.set_index("method")
    plain = rows[~rows.index.str.endswith(CONTROLLED)].sort_values("mean_tpr_matched", ascending=False)
    controlled = rows.reindex(plain.index + CONTROLLED).set_axis(plain.index)
    return pd.DataFrame(
        {
            "method": plain["label"],
            "worst FPR": plain["worst_inflation"].map(_times),
            "TPR": plain["mean_tpr"].map("{:.3f}".format, na_action="ignore"),
            "with genomic control: worst FPR": controlled["worst_inflation"].map(_times),
            "and TPR": controlled["mean_tpr"].map("{:.3f}".format, na_action="ignore"),
            "TPR at a true FPR of 0.01": plain["mean_tpr_matched"].map("{:.3f}".format),
        }
    )


def losses(summary: pd.DataFrame) -> pd.DataFrame:
    """Each setting where the default is inflated, or a calibrated, unaided rival clearly finds more."""

    def score(row: Any) -> str:
        return f"{_times(row['fpr'] / NOMINAL)}, {row['tpr']:.2f}"

    rivals = [
        name
        for name, method in ENTRANTS.items()
        if not (name in COMPARATORS or name.startswith("logo") or method.needs)
    ]
    lines = []
    for _, cell in _at(summary, "best-practice", "stress", "aligned").groupby(["experiment", "cell"]):
        rows = cell.set_index("method")
        calibrated = rows[
            rows.index.str.removesuffix(CONTROLLED).isin(rivals) & (rows["fpr"] <= LIMIT * NOMINAL)
        ]
        default, best = rows.loc["logo-auto"], calibrated.loc[calibrated["tpr"].idxmax()]
        if default["fpr"] > LIMIT * NOMINAL or best["tpr"] > default["tpr"] + CLEAR_LEAD:
            name = best.name.replace(CONTROLLED, " with genomic control")
            lines.append(
                {
                    "setting": f"{default['experiment']}: {default['panel']}",
                    "`logo-auto`": score(default),
                    "`logo`": score(rows.loc["logo"]),
                    "best calibrated rival": f"{score(best)} ({name})",
                }
            )
    return pd.DataFrame(lines)


def figure_3(summary: pd.DataFrame) -> pd.DataFrame:
    """Inflation at K = 10, for the method and panel of each of the paper's three statements."""
    rows = _at(summary, "global", "global-scanb").query("k == 10").set_index("background")
    rows = rows.assign(text=_with_error(rows, "fpr", 1, NOMINAL))
    statements = {
        "3a, PCA": "method == 'pca' and sigma_x2 == 0.01 and causal_fraction == 0.1",
        "3b, SVA": "method == 'sva' and causal_fraction == 0.95",
        "3b, SmartSVA": "method == 'smartsva' and causal_fraction == 0.95",
        "3c, supervised PEER": "method == 'peer-supervised' and sigma_x2 == 0.25",
    }
    return pd.DataFrame({name: rows.query(where)["text"] for name, where in statements.items()}).reset_index()


def replicates(summary: pd.DataFrame) -> pd.DataFrame:
    counts = (summary["replicates"] + summary["failed"]).groupby(summary["experiment"], sort=False)
    spans = counts.agg(lambda each: " to ".join(f"{n:,}" for n in sorted({each.min(), each.max()})))
    names = spans.index.to_series().map("`{}`".format).groupby(spans, sort=False).agg(", ".join)
    return pd.DataFrame({"experiments": names.to_numpy(), "replicates of each fit": names.index})


def default(summary: pd.DataFrame) -> pd.DataFrame:
    rows = _at(summary, "default").set_index(["method", "panel"])
    own = rows.xs("logo-auto")
    table = {
        "total leads": own["total_leads"].map("{:.0%}".format),
        "FPR / 0.01: leading": _with_error(own, "fpr", 2, NOMINAL),
        "specific": _with_error(own, "specific_fpr", 2, NOMINAL),
        "TPR: leading": own["tpr"].map("{:.2f}".format),
        "total": own["total_tpr"].map("{:.2f}".format),
        **{f"`{name}`": rows.xs(name)["tpr"].map("{:.2f}".format) for name in ("logo", "none")},
    }
    return pd.DataFrame(table).reset_index(names="setting")


def default_counts(summary: pd.DataFrame) -> pd.DataFrame:
    rows = _at(summary, "default-counts", threshold="q=0.05")
    return pd.DataFrame(
        {
            "samples": rows["samples"].map(lambda count: f"{count // 2} v {count // 2}"),
            "method": rows["method"].map("`{}`".format),
            "TPR": _with_error(rows, "tpr", 3),
            "false share of the calls": _with_error(rows, "fdp", 3),
        }
    )


def scoreboard(means: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for task, rows in means.query("draws > 0").groupby("task", sort=False):
        by_method = {row.method: row for row in rows.itertuples()}
        cells = {f"`{name}`": _calls(by_method[name]) for name in ON_SCOREBOARD if name in by_method}
        lines.append(
            {"task": f"`{task}`", "total leads": f"{by_method['logo-auto'].total_leads:.0%}", **cells}
        )
    return pd.DataFrame(lines)


def _calls(row: Any) -> str:
    def mean(value: float, error: float) -> str:
        digits = int(value < 10)
        return f"{value:,.{digits}f} ± {error:.{digits}f}" if error > 0 else f"{value:,.0f}"

    if row.true_genes == 0:
        return f"{row.any_call * row.draws:.0f} of {row.draws}"
    return f"{mean(row.true_calls, row.true_calls_se)} / {mean(row.false_calls, row.false_calls_se)}"


def judged(claims: pd.DataFrame) -> pd.DataFrame:
    """Without the claims about the papers' own cohorts and programs, which no run here can test."""
    return claims[claims["verdict"] != NOT_RUN]


def claims(table: pd.DataFrame, verdict: str) -> pd.DataFrame:
    rows = table[table["verdict"] == verdict]
    reading = rows["rho2_reading"].map(" (*{}*)".format, na_action="ignore").astype("str").fillna("")
    revised = rows["revised"].map(" **Revised.** {}".format, na_action="ignore").astype("str").fillna("")
    return pd.DataFrame(
        {
            "source": rows["source"],
            "claim": rows["claim"] + reading,
            "paper": rows["paper_value"],
            "criterion": "`" + rows["criterion"] + "`" + revised,
            "ours": [f"{row.value:.3g} ± {row.mc_error:.2g}" for row in rows.itertuples()],
            "replicates": rows["replicates"].map("{:,.0f}".format),
        }
    )
