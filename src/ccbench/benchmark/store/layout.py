"""Where each result lives under `outdir`."""

from dataclasses import dataclass
from pathlib import Path

THEORY_TABLES = ("spectrum", "weights", "errors", "ratios", "scores")
DATASET_TABLES = ("expression", "samples", "truth")
STUDY_TABLES = ("k", "components", "associations", "best-factors", "chips", "enrichment")


@dataclass(frozen=True)
class Layout:
    outdir: Path

    @property
    def metrics(self) -> Path:
        return self.outdir / "metrics.parquet"

    @property
    def summary(self) -> Path:
        return self.outdir / "summary.parquet"

    @property
    def claims(self) -> Path:
        return self.outdir / "claims.tsv"

    @property
    def scoreboard(self) -> Path:
        return self.outdir / "scoreboard.tsv"

    @property
    def scoreboard_draws(self) -> Path:
        return self.outdir / "scoreboard-draws.tsv"

    @property
    def report(self) -> Path:
        return self.outdir / "report.html"

    @property
    def figures(self) -> Path:
        return self.outdir / "figures"

    @property
    def work(self) -> Path:
        """Everything that is of use only to the workflow."""
        return self.outdir / "work"

    @property
    def cache(self) -> Path:
        return self.work / "cache"

    def figure(self, name: str, suffix: str) -> Path:
        return self.figures / f"{name}.{suffix}"

    def study_table(self, study: str, table: str) -> Path:
        return self.outdir / "studies" / study / f"{table}.tsv"

    def dataset_table(self, dataset: str, table: str) -> Path:
        return self.outdir / "datasets" / dataset / f"{table}.tsv"

    def theory_table(self, table: str) -> Path:
        return self.work / "theory" / f"{table}.parquet"

    def experiment_table(self, experiment: str, table: str) -> Path:
        return self.work / "experiments" / experiment / f"{table}.parquet"

    def fits(self, key: str) -> Path:
        return self.work / "fits" / f"{key}.npz"

    def background(self, key: str) -> Path:
        return self.work / "backgrounds" / f"{key}.npy"

    def trigger(self, job: str, name: str) -> Path:
        return self.work / "plan" / job / name

    def stamp(self, job: str, name: str) -> Path:
        return self.work / "done" / job / name

    def log(self, job: str, name: str) -> Path:
        return self.work / "logs" / job / f"{name}.log"
