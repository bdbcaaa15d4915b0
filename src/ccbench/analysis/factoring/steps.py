"""Hidden factors estimated without a tested variable, as covariates for QTL mapping."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ccbench.analysis.factoring.options import FACTOR_METHODS, FactorsOptions
from ccbench.analysis.progress import progress_warnings
from ccbench.analysis.result import Result
from ccbench.analysis.scanning.loci import (
    MOST_LOCI,
    hotspot_table,
    loci,
    named,
    no_markers,
    structure_warnings,
)
from ccbench.data.genotypes import Genotypes, prepare_with_genotypes
from ccbench.data.options import DesignOptions
from ccbench.data.preparation import prepare
from ccbench.data.variables import design_columns
from ccbench.errors import InputError
from ccbench.io.outputs import tsv
from ccbench.methods.fitting import estimate_factors
from ccbench.methods.qtl.hotspots import find_hotspots, peaks_of
from ccbench.methods.qtl.protection import protected_factors
from ccbench.methods.registry import lookup
from ccbench.options import keywords, takes
from ccbench.stats.linalg import orthonormalise
from ccbench.study import Factors, Study


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Covariates(Result):
    """The result of `factors`. `table` holds the known covariates as numbers, then the factors."""

    command = "factors"
    factors: pd.DataFrame  # like `table`, a row per sample in the matrix's order
    hotspots: pd.DataFrame | None  # as `scan` gives them; None without genotypes

    @property
    def covariates(self) -> pd.DataFrame:
        return self.table

    @property
    def headline(self) -> str:
        gave = f"{self.settings['method']} gave {self.factors.shape[1]} factors."
        if self.hotspots is None:
            return (
                f"{gave} They are for cis mapping only, since they also remove trans hotspots. "
                "To keep those, give --genotypes or use `ccbench scan`."
            )
        if self.hotspots.empty:
            return f"{gave} The genotypes show no hotspot to protect."
        kept = loci(self.hotspots[self.hotspots["protected"]])
        return (
            f"{gave} They protect {len(kept)} of {len(loci(self.hotspots))} hotspots from removal: "
            f"{named(kept, MOST_LOCI)}.\nWith these factors, p-values at a hotspot's markers can be too "
            "small. `ccbench scan` gives safe ones."
        )

    def files(self) -> dict[str, bytes]:
        turned = self.table.T  # a column per sample, as tensorQTL expects
        turned.insert(0, "ID", turned.index, allow_duplicates=True)
        tables = {"covariates.tsv": turned, "factors.tsv": self.factors.reset_index()}
        files = {name: tsv(table, exact=self.table.index) for name, table in tables.items()}
        return files if self.hotspots is None else files | {"hotspots.tsv": tsv(self.hotspots)}


@takes(FactorsOptions)
def factors(
    expression: Any, covariates: Any = None, genotypes: Any = None, *, asked: FactorsOptions
) -> Covariates:
    """Estimate hidden factors beyond the known `covariates`: the columns in `adjust`, or else all of them.

    Given `genotypes`, as `scan` takes them, the factors leave trans hotspots in the data.
    With no covariates to say where the samples are, a file or data frame must be genes x samples.

    >>> import numpy as np
    >>> from ccbench import factors
    >>> rng = np.random.default_rng(0)
    >>> batch = np.repeat([0, 1], 15)
    >>> values = rng.normal(size=(30, 500)) + np.outer(batch, rng.normal(size=500))
    >>> found = factors(values).factors
    >>> found.shape, bool(abs(np.corrcoef(found.iloc[:, 0], batch)[0, 1]) > 0.99)
    ((30, 1), True)
    """
    method = asked.method
    lookup(method)
    if method not in FACTOR_METHODS:
        raise InputError(
            f"{method} gives no factors without a tested variable; use {', '.join(FACTOR_METHODS)}"
        )
    estimator = partial(estimate_factors, name=method, k=asked.k, seed=asked.seed, options=asked.call.options)
    if genotypes is None:
        prepared = prepare(expression, covariates, **keywords(asked.design, DesignOptions))
        estimate, hotspots = estimator(prepared.study), None
    else:
        prepared, typed = prepare_with_genotypes(
            expression, covariates, genotypes, asked.design, asked.maf, asked.no_call
        )
        estimate, hotspots = _beside_hotspots(prepared.study, typed, estimator)
    notes = [*prepared.notes, *estimate.progress.notes]
    warnings = [*prepared.warnings, *progress_warnings(method, estimate.progress)]
    hidden = prepared.factor_frame(estimate.values[:, np.ptp(estimate.values, axis=0) > 0])
    table = pd.concat([*(design_columns(prepared.sheet[name]) for name in prepared.adjusted), hidden], axis=1)
    if table.columns.has_duplicates:
        raise InputError(
            f"a known covariate is named {table.columns[table.columns.duplicated()][0]!r}; rename it"
        )
    values = table.to_numpy()
    kept = orthonormalise(np.where(np.ptp(values, axis=0) > 0, values - values.mean(axis=0), 0))[1]
    if len(redundant := table.columns.delete(kept)):
        notes.append(f"Left out as constant or determined by the others: {', '.join(redundant)}.")
    if kept.size == 0:
        raise InputError(f"{method} found no factors and there are no known covariates; choose K yourself")
    is_guess = covariates is None and genotypes is None and asked.samples_in == "auto"
    if is_guess and prepared.study.n_samples > len(prepared.genes):
        warnings.append(
            f"The matrix was read as {len(prepared.genes):,} genes by {len(table):,} samples. If it is the "
            "other way round, give --samples-in rows."
        )
    if len(absent := prepared.all_samples.difference(table.index, sort=False)):
        warnings.append(
            f"covariates.tsv lacks {len(absent):,} of the matrix's samples: {', '.join(map(repr, absent))}. "
            "Remove them from the BED file too, or tensorQTL will stop."
        )
    return Covariates(
        table=table.iloc[:, kept], factors=hidden, hotspots=hotspots, notes=tuple(notes),
        warnings=(*warnings, *([] if hotspots is None else structure_warnings(hotspots))),
        settings=asked.record | ({} if hotspots is None else {"maf": asked.maf}), prepared=prepared,
    )  # fmt: skip


def _beside_hotspots(
    study: Study, genotypes: Genotypes, estimator: Callable[[Study], Factors]
) -> tuple[Factors, pd.DataFrame]:
    markers = genotypes.markers
    if not any(block.indices.size for block in markers.blocks(study.basis)):
        raise no_markers(genotypes)
    hotspots = find_hotspots(study, markers)
    peaks = peaks_of(study, markers, hotspots)
    protected = pd.unique(peaks)[: min(MOST_LOCI, study.residual_df // 4)]
    table = hotspot_table(genotypes, hotspots, peaks).assign(protected=np.isin(peaks, protected))
    if not protected.size:
        return estimator(study), table
    return protected_factors(study, markers.block(study.basis, protected).unit.T, estimator), table
