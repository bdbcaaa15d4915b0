"""Turning repeated samples into rows that methods can take as independent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ccbench.io.cells import cell_text
from ccbench.stats.linalg import Array, unwhiten, whiten


def group_numbers(columns: pd.DataFrame) -> Array:
    """Number the distinct rows from 0, in order of appearance."""
    keys = [pd.factorize(cells)[0] for _, cells in columns.items()]
    return pd.MultiIndex.from_arrays(keys).factorize()[0]


class Units:
    """Sets of samples that are averaged."""

    def __init__(self, of_sample: Array) -> None:
        self.of_sample = of_sample
        _, self.first_sample, self.sizes = np.unique(of_sample, return_index=True, return_counts=True)
        self.averaged = len(self.sizes) < len(of_sample)

    def total(self, values: Array) -> Array:
        if not self.averaged:
            return values
        sums = np.zeros((len(self.sizes), values.shape[1]))
        for unit, row in zip(self.of_sample, values, strict=True):
            sums[unit] += row
        return sums

    def mean(self, values: Array) -> Array:
        return self.total(values) / self.sizes[:, None] if self.averaged else values

    def observed_mean(self, values: Array, missing: Array | None) -> tuple[Array, Array | None]:
        """The means and their holes. A filled value counts only where its unit has no other."""
        if missing is None or not self.averaged:
            return self.mean(values), missing
        observed, sums = self.total(~missing), self.total(np.where(missing, 0, values))
        return np.divide(sums, observed, out=self.mean(values), where=observed > 0), observed == 0

    def sheet(self, samples: pd.DataFrame, naming: list[str]) -> pd.DataFrame:
        """A row per unit, with the columns that are constant within units and the means of numeric ones."""
        if not self.averaged:
            return samples
        groups = samples.groupby(self.of_sample, observed=True)
        first = groups.first()
        distinct_counts = samples.astype(str).groupby(self.of_sample).nunique(dropna=False)
        for name in samples.columns[(distinct_counts > 1).any()]:
            if pd.api.types.is_numeric_dtype(samples[name]):
                first[name] = groups[name].mean()
            else:
                del first[name]
        parts = first[naming[:1] if first[naming[0]].is_unique else naming].astype(object).map(cell_text)
        return first.set_axis(pd.Index(parts.agg(":".join, axis=1), name="sample"))


@dataclass(frozen=True)
class Weighting:
    """Generalised least squares for methods that know only the ordinary kind."""

    matrix: Array | None = None  # rows x rows; it leaves a constant column as it is

    @classmethod
    def of(cls, whitening: Array) -> Weighting:
        """Whiten, then scale and reflect so that the intercept is constant again."""
        if np.allclose(whitening, whitening[0, 0] * np.eye(len(whitening)), rtol=0, atol=1e-12):
            return cls()
        whitening = whitening / np.sqrt(np.mean(whitening.sum(axis=1) ** 2))
        normal = whitening.sum(axis=1) + 1  # the sum, not the difference, stays well defined near equality
        return cls(np.outer(normal, 2 * (normal @ whitening) / (normal @ normal)) - whitening)

    def apply(self, values: Array) -> Array:
        return whiten(values, self.matrix)

    def undo(self, values: Array) -> Array:
        return unwhiten(values, self.matrix)


@dataclass(frozen=True)
class Rows:
    """How samples become the independent rows of a study: some are averaged, then all are whitened."""

    units: Units
    weighting: Weighting = Weighting()

    def from_samples(self, values: Array) -> Array:
        """Columns with a row per sample, in the study's space."""
        return self.weighting.apply(self.units.mean(values))

    def to_samples(self, values: Array) -> Array:
        """The way back. Samples that were averaged get the same row."""
        values = self.weighting.undo(values)
        return values[self.units.of_sample] if self.units.averaged else values
