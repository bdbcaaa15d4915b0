"""Drawing a new x with the structure of the real one."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ccbench.errors import InputError
from ccbench.simulation.tested import arrange_along
from ccbench.stats.linalg import Array, unwhiten, whiten
from ccbench.study import Design

_REDRAWS = 20


@dataclass(frozen=True)
class Labels:
    """The real x, and how it may be rearranged. Arrays are unwhitened, with a row per row of the study."""

    design: Design  # the real one, which is whitened
    whitening: Array | None
    tested: Array
    blocks: Array  # rows that share a number may exchange their values of x
    clusters: Array | None  # each row's subject, if any has several rows

    def design_with(self, tested: Array, **rest: Any) -> Design:
        x = whiten(tested, self.whitening)
        return Design(len(x), x, self.design.covariates, contrasts=self.design.contrasts, **rest)

    def draw(self, direction: Array, tie: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """New tested columns, and the random mix of what is tested that genes respond to.

        `direction` explains the share `tie` of that mix. The real x is the last resort.
        """
        contrasts = self.design.contrast_rows()
        mix = np.linalg.pinv(contrasts) @ rng.standard_normal(len(contrasts))
        rearranged = self._shuffled if self.clusters is None else self._flipped
        for _ in range(_REDRAWS):
            tested = rearranged(mix, direction, tie, rng)
            with suppress(InputError):  # the covariates may determine it
                if (
                    np.linalg.norm(self.design_with(tested).tested_basis.T @ self.design.tested_basis, -2)
                    < 0.999
                ):
                    return tested, tested @ mix
        return self.tested, self.tested @ mix

    def _shuffled(self, mix: Array, direction: Array, tie: float, rng: np.random.Generator) -> Array:
        score = self.tested @ mix
        key = arrange_along(score, direction, tie, rng, self.blocks) if tie else rng.random(len(score))
        order = np.empty(len(score), dtype=int)
        order[np.lexsort((key, self.blocks))] = np.lexsort((rng.random(len(score)), score, self.blocks))
        return self.tested[order]

    def _flipped(self, mix: Array, direction: Array, tie: float, rng: np.random.Generator) -> Array:
        """Rows of different subjects cannot be exchanged, so each subject's adjusted x gets a sign."""
        assert self.clusters is not None
        basis = self.design.tested_basis
        adjusted = unwhiten(basis @ self.design.in_basis(basis), self.whitening)
        score = adjusted @ mix
        pull = np.sign(np.bincount(self.clusters, score * (direction - direction.mean())))
        noise = rng.uniform(-1, 1, pull.size)
        for strength in np.linspace(0, 1, 21):
            signs = np.where(noise + strength * pull < 0, -1, 1)[self.clusters]
            if not tie or (np.ptp(signs * score) and np.corrcoef(signs * score, direction)[0, 1] >= tie**0.5):
                break
        return signs[:, None] * adjusted
