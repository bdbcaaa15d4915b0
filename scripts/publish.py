"""Write the docs' results tables, figures and page of claims from docs/published. It fits nothing.

python scripts/publish.py                      # from the committed tables
python scripts/publish.py results/published    # after taking in a finished run of config/published.yaml
"""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import published_tables as tables

from ccbench.benchmark.config import Config
from ccbench.benchmark.config.layers import Layer, combine
from ccbench.benchmark.figures.plan import plan_figures
from ccbench.benchmark.jobs import figure
from ccbench.benchmark.plan.grid import expand
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.results import read_tsv, write_parquet
from ccbench.scoring.trial import METRICS

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PUBLISHED = Layout(DOCS / "published")
FIGURES = (
    *("overview", "best-practice", "k", "counts", "stress", "scoreboard", "isva-fig2"),
    *("dahl-fig2", "dahl-fig3", "dahl-fig4", "dahl-fig4-scanb", "dahl-fig5"),
)


def published_config() -> Config:
    defaults, *layers = (
        Layer.read(ROOT / f"config/{name}.yaml") for name in ("config", "paper", "published")
    )
    return combine(defaults, layers)[0]


def take_in(run: Layout) -> None:
    """Of the rows per dataset, keep only what the two figures of distributions show."""
    for path in (run.summary, run.claims, run.scoreboard):
        shutil.copy(path, PUBLISHED.outdir)
    local, isva = (
        pd.read_parquet(run.metrics, filters=[("experiment", "==", name), ("threshold", "==", threshold)])
        for name, threshold in (("local", "p=0.01"), ("isva", "q=0.05"))
    )
    local = local.drop(columns=[metric for metric in METRICS if metric != "ks_p"])
    write_parquet(pd.concat([isva, local]), PUBLISHED.metrics)


def draw(destination: Path, names: tuple[str, ...] = FIGURES) -> pd.DataFrame:
    """Draw figures as the workflow does, and return the overview's table."""
    config = published_config()
    with TemporaryDirectory() as folder:
        layout = Layout(Path(folder))
        shutil.copy(PUBLISHED.scoreboard, layout.scoreboard)
        for path in (PUBLISHED.summary, PUBLISHED.metrics):
            for name, rows in pd.read_parquet(path).groupby("experiment"):
                write_parquet(rows, layout.experiment_table(name, path.stem))
        for spec in plan_figures(config, [expand(config, name) for name in config.running]):
            if spec.name in names:
                figure.run(spec, layout)
                shutil.copy(layout.figure(spec.name, "png"), destination)
        return read_tsv(layout.figure("overview", "tsv"))


def pages(overview: pd.DataFrame) -> dict[Path, str]:
    """Each page that has a `<!-- table: NAME -->`, with that table written below it."""
    summary, claims = pd.read_parquet(PUBLISHED.summary), tables.judged(read_tsv(PUBLISHED.claims))
    made = {
        "headline": tables.headline(overview),
        "best-practice": tables.best_practice(overview),
        "losses": tables.losses(summary),
        "figure-3": tables.figure_3(summary),
        "verdicts": claims["verdict"].value_counts().to_frame().T,
        "replicates": tables.replicates(summary),
        "scoreboard": tables.scoreboard(read_tsv(PUBLISHED.scoreboard)),
        "default": tables.default(summary),
        "default-counts": tables.default_counts(summary),
        **{verdict.replace(" ", "-"): tables.claims(claims, verdict) for verdict in tables.VERDICTS},
    }
    texts = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *DOCS.glob("*.md"))}
    return {
        path: re.sub(
            r"(<!-- table: (\S+) -->\n)(?:\|.*\n)*",
            lambda match: match[1] + tables.markdown(made[match[2]]),
            text,
        )
        for path, text in texts.items()
        if "<!-- table: " in text
    }


if __name__ == "__main__":
    if len(sys.argv) > 1:
        take_in(Layout(Path(sys.argv[1])))
    for path, text in pages(draw(DOCS / "figures")).items():
        path.write_text(text, encoding="utf-8")
