"""The two readings of a scan. Each turns the genes into scores, with which markers are correlated."""

from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy import special

from ccbench.methods.qtl.markers import Block
from ccbench.methods.qtl.precision import precision
from ccbench.stats.linalg import Array, column_sum_squares, residualise
from ccbench.stats.regression import f_from_pvalues, t_pvalues
from ccbench.study import Study

_TILE_GENES = 1024


class Tests(NamedTuple):
    """Of some pairs of a marker and a gene. Effects are per unit of dosage."""

    effect: Array
    se: Array
    p: Array


class Total:
    """Least squares, given the covariates alone."""

    def __init__(self, study: Study) -> None:
        self._study, self.df = study, study.residual_df - 1
        self.scores, self._lengths = self._unit(residualise(study.centred_genes(slice(None)), study.basis))

    def spread(self, block: Block) -> Array:
        """The variance of each marker's null statistics."""
        return np.ones(len(block.unit), dtype=np.float32)

    def null_scores(self, count: int, rng: np.random.Generator) -> Array:
        """The scores of random genes that vary among the samples as the real ones do."""
        scores = self._noise(count, rng)
        return (scores / np.linalg.norm(scores, axis=1, keepdims=True)).astype(np.float32)

    def statistics(self, correlations: Array, spread: Array) -> Array:
        """Student's t."""
        return correlations * np.sqrt(self.df / spread / np.maximum(1 - correlations**2, 1e-7))

    def passing(self, block: Block, threshold: float) -> Array:
        """The pairs whose p is under the threshold, each as the block's row x the number of genes + gene."""
        squares = f_from_pvalues(threshold, 1, self.df) * self.spread(block).astype(np.float64)
        least, found = np.sqrt(squares / (squares + self.df)).astype(np.float32), []
        for start in range(0, len(self.scores), _TILE_GENES):
            tile = block.unit @ self.scores[start : start + _TILE_GENES].T
            some = np.flatnonzero(np.maximum(tile.max(axis=1), -tile.min(axis=1)) >= least)
            rows, genes = np.nonzero(np.abs(tile[some]) >= least[some, None])
            found.append(some[rows] * len(self.scores) + start + genes)
        return np.concatenate(found)

    def test(self, block: Block, rows: Array, genes: Array) -> Tests:
        """Test the pairs of those rows of the block and those genes."""
        needed, rows = np.unique(rows, return_inverse=True)
        block = block.only(needed)
        t = self.statistics(_products(block.unit, self.scores, rows, genes), self.spread(block)[rows])
        effect = self._effects(block, rows, genes) / block.lengths[rows]
        if (missing := self._study.matrix.missing) is not None:
            effect /= np.maximum(1 - _products(block.unit**2, missing.T, rows, genes), 1e-3)
        return Tests(effect, np.abs(effect) / np.maximum(np.abs(t), 1e-30), t_pvalues(t, self.df))

    def _noise(self, count: int, rng: np.random.Generator) -> Array:
        return residualise(rng.standard_normal((self._study.n_samples, count)), self._study.basis).T

    def _effects(self, block: Block, rows: Array, genes: Array) -> Array:
        """Per unit length of the marker."""
        return _products(block.unit, self.scores, rows, genes) * self._lengths[genes]

    def _unit(self, values: Array) -> tuple[Array, Array]:
        """Genes x samples of length 1, and the lengths. Values that were filled in count for nothing."""
        if (missing := self._study.matrix.missing) is not None:
            values = values - np.mean(values, axis=0, where=~missing)
            values[missing] = 0
        values = residualise(values, self._study.basis.astype(values.dtype))
        lengths = np.sqrt(column_sum_squares(values))
        return np.ascontiguousarray((values / lengths).T, dtype=np.float32), lengths


class Specific(Total):
    """What is left of each gene given all the others, as normal scores so that outliers cannot mislead."""

    def __init__(self, study: Study) -> None:
        self._study, self._precision = study, precision(study)
        axes, coordinates, weights = self._precision[:3]
        self.df = axes.shape[1] - 1
        self._residuals, self._lengths = self._unit((axes * weights) @ coordinates)
        scores = np.empty_like(self._residuals)
        quantiles = special.ndtri((np.arange(study.n_samples) + 0.5) / study.n_samples)
        np.put_along_axis(scores, np.argsort(self._residuals), quantiles, axis=1)
        self.scores = self._unit(scores.T)[0]
        # The scores' scatter, with as many imaginary genes of pure noise as there are axes.
        self._imaginary = len(weights) / (len(weights) + study.n_genes)
        triangle = scipy.linalg.qr(self.scores, mode="r", check_finite=False)[0][: study.n_samples]
        self._root = triangle * self._imaginary**0.5

    def spread(self, block: Block) -> Array:
        """The other genes predict some of a marker that goes with structure, which narrows its null."""
        return column_sum_squares(self._root @ block.unit.T) + self._imaginary

    def _noise(self, count: int, rng: np.random.Generator) -> Array:
        shared = rng.standard_normal((count, len(self._root))) @ self._root
        return shared + super()._noise(count, rng) * self._imaginary**0.5

    def _effects(self, block: Block, rows: Array, genes: Array) -> Array:
        """Generalised least squares, with the gene held out of the covariance by Sherman and Morrison."""
        found = self._precision
        products = _products(block.unit, self._residuals, rows, genes) * self._lengths[genes]
        information = np.square(block.unit @ found.axes) @ found.weights
        return products / (information[rows] * found.held_out[genes] + products**2) * found.scale[genes]


def _products(markers: Array, scores: Array, rows: Array, genes: Array) -> Array:
    """`(markers @ scores.T)[rows, genes]`, without the genes that are not needed."""
    products = np.empty(len(rows))
    needed, columns = np.unique(genes, return_inverse=True)
    for start in range(0, len(needed), _TILE_GENES):
        here = (columns >= start) & (columns < start + _TILE_GENES)
        tile = markers @ scores[needed[start : start + _TILE_GENES]].T
        products[here] = tile[rows[here], columns[here] - start]
    return products
