"""Markers, read a block at a time and made ready to multiply."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccbench.stats.linalg import Array, column_sum_squares, residualise

_BLOCK = 2048
_LEAST_CALLED = 0.5  # share of the samples
_LEAST_LEFT = 1e-6  # share of a marker's variance that the covariates must leave


class Block(NamedTuple):
    """Markers that can be tested."""

    indices: Array
    unit: Array  # markers x samples, single precision: adjusted for the covariates, and of length 1
    lengths: Array  # before that scaling

    def only(self, chosen: Array) -> Block:
        return Block(*(part[chosen] for part in self))


@dataclass(frozen=True)
class Markers:
    """Dosages from 0 to 2, which need not all be in memory."""

    count: int
    read: Callable[[Array], Array]  # from markers' indices to samples x markers, with NaN for no call
    least_frequency: float = 0.0  # of the minor allele
    ploidy: int = 2

    @classmethod
    def of(cls, dosages: Array) -> Markers:
        """From samples x markers."""
        return cls(dosages.shape[1], lambda indices: dosages[:, indices])

    def blocks(self, basis: Array, indices: Array | None = None) -> Iterator[Block]:
        indices = np.arange(self.count) if indices is None else indices
        return (self.block(basis, indices[at : at + _BLOCK]) for at in range(0, len(indices), _BLOCK))

    def block(self, basis: Array, indices: Array) -> Block:
        """Those that are common enough and not determined by the covariates. Holes get the mean dosage."""
        dosages = np.array(self.read(indices), dtype=np.float64)
        holes = np.isnan(dosages)
        dosages[holes] = 0
        called = len(dosages) - holes.sum(axis=0)
        means = dosages.sum(axis=0) / np.maximum(called, 1)
        dosages -= means
        dosages[holes] = 0
        adjusted = residualise(dosages, basis)
        squares = column_sum_squares(adjusted)
        usable = 0.5 - np.abs(means / self.ploidy - 0.5) >= self.least_frequency - 1e-12
        usable &= called >= _LEAST_CALLED * len(dosages)
        usable &= squares > _LEAST_LEFT * column_sum_squares(dosages) + 1e-20
        lengths = np.sqrt(squares[usable])
        return Block(indices[usable], (adjusted.T[usable] / lengths[:, None]).astype(np.float32), lengths)
