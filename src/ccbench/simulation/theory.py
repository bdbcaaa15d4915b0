"""Dahl et al.'s theory of the bias from conditioning on PCs (their equations 6 to 9).

The model is Y = Y0 + a x e_q': x acts on gene q alone, with coefficient a. A gene's *error* is its estimated
effect given the top PCs of Y, less its estimate given those of Y0. Entry q of an error vector means nothing.
"""

import numpy as np

from ccbench.stats.linalg import Array, orthonormalise, residualise, residualise_gram, top_eigenpairs


class BiasTheory:
    """Exact and approximate errors on one background Y0 (samples x genes, centred)."""

    def __init__(self, background: Array) -> None:
        self.background = background
        self.gram = background @ background.T
        # Of Y0 Y0' itself: divided by the gene count, as in the paper, they make equation 6 far too large.
        self.eigenvalues, self.components = top_eigenpairs(self.gram, len(background))
        self._inverse_gaps = 1 / (self.eigenvalues[0] - self.eigenvalues[1:])

    @property
    def susceptibility(self) -> float:
        """The paper's c-bar: how easily the first PC is moved. About 1 / the first eigenvalue."""
        return float(self._inverse_gaps.mean())

    def weights(self, x: Array | None = None) -> Array:
        """Each PC's weight w_j in equation 6; without x, its expectation for a standard normal x."""
        squares = np.ones(len(self.gram)) if x is None else (self.components.T @ x) ** 2
        weights = np.concatenate([[self._inverse_gaps @ squares[1:]], self._inverse_gaps * squares[0]])
        return weights / (2 * self._inverse_gaps.sum())

    def first_order_error(self, x: Array, gene: int, effect: float) -> Array:
        """Equations 6 and 7, for one PC: a weighted product of each gene with the causal one."""
        weighted = self.components @ (self.weights(x) * (self.components.T @ self.background[:, gene]))
        return -2 * effect * self.susceptibility * (weighted @ self.background)

    def bias(self, gene: int, effect: float, k: int = 1) -> Array:
        """Equation 8, which does not depend on x. For k > 1, its extension: a sum over the top k PCs."""
        top = self.components[:, :k]
        return -effect * (top @ (top.T @ self.background[:, gene] / self.eigenvalues[:k])) @ self.background

    def exact_error(self, x: Array, gene: int, effect: float, k: int = 1) -> Array:
        """The error itself, from the PCs of Y."""
        before = self.background[:, gene]
        after = before + effect * (x - x.mean())
        moved = top_eigenpairs(self.gram + np.outer(after, after) - np.outer(before, before), k)[1]
        return (_estimator(x, moved) - _estimator(x, self.components[:, :k])) @ self.background

    def supervised_t_ratio(self, x: Array, k: int) -> Array:
        """Equation 9: each gene's t given k supervised PCs over its plain t, as a ratio of residual sds."""
        design = orthonormalise(np.column_stack([np.ones(x.size), x]))[0]
        factors = top_eigenpairs(residualise_gram(self.gram, design), k)[1]
        plain = np.sum(residualise(self.background, design) ** 2, axis=0)
        adjusted = plain - np.sum((factors.T @ self.background) ** 2, axis=0)
        return np.sqrt((plain / (x.size - 2)) / (adjusted / (x.size - 2 - k)))


def _estimator(x: Array, factors: Array) -> Array:
    """The weights over samples that give x's least-squares effect, given an intercept and the factors."""
    adjusted = residualise(x, orthonormalise(np.column_stack([np.ones(x.size), factors]))[0])
    return adjusted / (adjusted @ adjusted)
