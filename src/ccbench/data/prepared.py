"""A study, with what is needed to report on it in the user's terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.blocks import descriptive, filled_block
from ccbench.data.subjects import Rows, Weighting
from ccbench.data.tested import Tested
from ccbench.data.variables import levels_of, summary
from ccbench.stats.linalg import Array
from ccbench.study import Study


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """The study's rows are the samples, unless repeated samples were averaged or whitened: see `rows`."""

    study: Study  # testable genes only
    genes: pd.Index  # every gene of the input
    annotation: pd.DataFrame  # a row for each of those
    reasons: Array  # for each of those, why it is not in the study; "" if it is
    all_samples: pd.Index  # every sample of the matrix, used or not
    samples: pd.DataFrame  # a row for each sample used; the columns in use are float or categorical
    sheet: pd.DataFrame  # the same, with a row for each row of the study
    rows: Rows  # from samples to the study's rows, and back
    sample_values: Array  # samples x the study's genes, with holes filled; see `measured`
    sample_missing: Array | None  # those holes
    tested: Tested | None
    adjusted: tuple[str, ...]  # the columns behind the covariates
    terms: tuple[str, ...]  # the covariates; without a formula, the same
    typed: tuple[str, ...]  # the columns in use
    blocks: Array  # rows that share a number may exchange their values of x
    clusters: Array | None  # each row's subject, where some subject has several rows
    transform: str
    processing: tuple[str, ...]  # the notes that belong in a paper's methods
    notes: tuple[str, ...]  # all that was done
    warnings: tuple[str, ...]  # what the user should check
    settings: Mapping[str, Any]  # the design as it was understood, for the record
    inputs: tuple[Path, ...]  # the files that were read

    @property
    def kept(self) -> Array:
        """A mask of the input's genes that are in the study."""
        return self.reasons == ""

    @property
    def weighting(self) -> Weighting:
        """The whitening, which the study has had already."""
        return self.rows.weighting

    def measured(self) -> Array:
        """Samples x the study's genes on the analysed scale, unaveraged and unwhitened. Holes are NaN."""
        if self.sample_missing is None:
            return self.sample_values
        return np.where(self.sample_missing, np.nan, self.sample_values)

    def block(self, name: str) -> Array | None:
        """A column of `samples` as numbers, a row per row of the study. None for IDs and constants."""
        variable = descriptive(self.samples[name], settled=name in self.typed)
        return None if variable is None else self.rows.from_samples(filled_block(variable))

    def describe(self) -> list[str]:
        """The size and the design, in sentences."""
        rows = "observations" if self.settings["subject"] else "samples"
        lines = [f"Analysed {self.study.n_genes:,} genes in {self.study.n_samples:,} {rows}."]
        if self.tested:
            lines.append(f"Tested {self.tested.description}.")
            labels = [name for name in self.tested.variables if levels_of(self.sheet[name])]
            if labels:
                sizes = self.sheet.groupby(labels, observed=True).size().reset_index(allow_duplicates=True)
                groups = [f"{':'.join(levels)} {n}" for *levels, n in sizes.itertuples(index=False)]
                lines.append(f"Group sizes: {', '.join(groups)}.")
            for name in self.tested.variables:
                if name not in labels:
                    lines.append(f"Range of {name}: {summary(self.samples[name])}.")
        if self.terms:
            plain = [
                f"{name} ({summary(self.samples[name])})" for name in self.terms if name in self.adjusted
            ]
            lines.append(
                f"Adjusted for {', '.join(plain + [t for t in self.terms if t not in self.adjusted])}."
            )
            shown = (*self.terms, *(self.tested.variables if self.tested else ()))
            lines += [
                f"{name}: {summary(self.samples[name])}." for name in self.adjusted if name not in shown
            ]
        if known := [f"{name} ({summary(self.samples[name])})" for name in self.settings["confounders"]]:
            lines.append(f"Known confounders, which enter no model: {', '.join(known)}.")
        return lines

    def factor_frame(self, factors: Array | None, prefix: str = "factor") -> pd.DataFrame:
        """Factors by sample ID, each with mean 0 and standard deviation 1."""
        values = np.empty((len(self.sheet), 0)) if factors is None else self.weighting.undo(factors)
        values = values - values.mean(axis=0)
        values /= np.sqrt(np.sum(values**2, axis=0) / (len(values) - 1))
        names = [f"{prefix}{number + 1}" for number in range(values.shape[1])]
        return pd.DataFrame(values, self.sheet.index, names)
