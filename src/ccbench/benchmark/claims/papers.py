"""What the papers ran. A verdict needs these cells, at this size, on this kind of background."""

from dataclasses import asdict, dataclass, field
from itertools import product
from typing import Any

import pandas as pd

from ccbench.simulation.scenario import Scenario


@dataclass(frozen=True)
class PaperRun:
    cells: list[dict[str, float]]
    fixed: dict[str, Any] = field(default_factory=dict)  # what all its cells share, besides the defaults
    replicates: int | None = None  # None where the paper gives no count
    samples: int = 375
    genes: int = 13120
    white_noise: bool = False
    fit_k: int | None = None
    varies_samples: bool = False

    def has_size(self, rows: pd.DataFrame) -> bool:
        """The public GEUVADIS matrix has 373 Europeans, and its gene count depends on the filter."""
        samples = self.varies_samples or (abs(rows["samples"] / self.samples - 1) <= 0.02).all()
        return bool(samples and (abs(rows["genes"] / self.genes - 1) <= 0.25).all())

    def own_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Only the paper's settings: a user may have added others to its experiment."""
        rows = rows[(rows["background"] == "noise") == self.white_noise]
        if not self.cells:
            return rows
        cells = pd.DataFrame(self.cells, dtype=float)
        for name, value in asdict(Scenario(6, 20, **self.fixed)).items():
            if name in rows and name not in (*cells, "samples", "genes"):
                rows = rows[rows[name] == value]
        if "k" in cells:  # a method with no K belongs to the cells too
            rows, cells = rows[rows["k_rule"].isna()], pd.concat([cells, cells.assign(k=float("nan"))])
            return rows.merge(cells.drop_duplicates())
        return rows[rows["k"].isna()].merge(cells)

    def coverage(self, rows: pd.DataFrame, where: str) -> float:
        """The least share, over the methods in `own_rows`, of the cells that `where` selects."""
        if not self.cells or self.varies_samples:
            return 1
        wanted = pd.DataFrame(self.cells).query(where or "index >= 0", engine="python")
        shares = []
        for _, own in rows.groupby(["method", "background"]):
            keys = [key for key in wanted if own[key].notna().all()]
            shares.append(len(own.drop_duplicates(keys)) / len(wanted.drop_duplicates(keys)))
        return min(shares)


def _crossed(*panels: dict[str, float], **axes: tuple[float, ...]) -> list[dict[str, float]]:
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return [panel | point for panel in panels or [{}] for point in points]


def _effect(sigma_x2: float, causal_fraction: float, **more: float) -> dict[str, float]:
    return {"sigma_x2": sigma_x2, "causal_fraction": causal_fraction, **more}


def _figure_5(rho2: float, *more: dict[str, float]) -> PaperRun:
    panels = (_effect(*each, rho2=rho2) for each in ((0.01, 0.1), (0.1, 0.1), (0.1, 0.9)))
    return PaperRun(_crossed(*panels, *more, sigma_u2=_EIGHTHS[:-1], k=(12,)), {"split": True}, 250)


_EIGHTHS = (0, 0.129, 0.257, 0.386, 0.514, 0.643, 0.771, 0.9)
_GENE_SHARES = (0, 0.3, 0.6, 0.9)
_FIGURE_3 = (_effect(0.01, 0.1), _effect(0.01, 0.95), _effect(0.25, 0.1))
_FIGURE_4 = _crossed(sigma_u2=(0.01, 0.03, 0.1), rho2=_EIGHTHS, k=(12,))
_GENOTYPE = {"x": "genotype"}

# Where a paper makes a claim without a figure, or states no K, the cells are those of config/config.yaml.
PAPER_RUNS = {
    "local": PaperRun(
        _crossed(gene_share=_GENE_SHARES, k=(1, 20)), {"recipe": "local"}, 1000, white_noise=True, fit_k=40
    ),
    "global": PaperRun(_crossed(*_FIGURE_3, k=(1, 2, 5, 10, 20)), _GENOTYPE, 250),
    "correlated": PaperRun(_FIGURE_4, {}, 250),
    "small": PaperRun(_FIGURE_4, {}, 250, samples=20, genes=1000),
    "small-k": PaperRun(
        _crossed(sigma_u2=(0.1,), rho2=(0.514, 0.771), k=(1, 2, 5, 12)), {}, 250, samples=20, genes=1000
    ),
    "replication": _figure_5(0.25, _effect(0.1, 0.1, rho2=0)),
    "replication-code": _figure_5(0.5),
    "growth": PaperRun(_crossed(k=(10,)), _GENOTYPE, varies_samples=True),
    "one-gene": PaperRun(_crossed(gene_share=_GENE_SHARES, k=(10,)), {"recipe": "local"}),
    "sva-rounds": PaperRun(_crossed(*_FIGURE_3, k=(5, 10)), _GENOTYPE),
    "theory": PaperRun([]),
    "isva": PaperRun(
        _crossed(ratio=(1, 2, 4)), {"recipe": "isva"}, 100, samples=50, genes=2000, white_noise=True
    ),
}
