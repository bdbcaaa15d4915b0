"""A matrix and a design together."""

from collections.abc import Sequence

import numpy as np

from ccbench.errors import FitError, InputError
from ccbench.stats.linalg import Array, column_sum_squares
from ccbench.stats.products import Products, shared
from ccbench.study.design import Design
from ccbench.study.matrix import Matrix

_SMALLEST_RESIDUAL_SHARE = 1e-10


class Study:
    """Everything that a method may see. Arrays are read-only and samples run down the rows.

    expression   samples x genes, finite; or a `Matrix`, whose products the study then shares
    tested       x, as `Design` takes it with `covariates` and `confounders`; or a whole `Design`
    controls     a mask of genes known not to respond to x, for RUV
    """

    def __init__(
        self,
        expression: Array | Matrix,
        tested: Array | Design | None = None,
        covariates: Array | None = None,
        *,
        controls: Array | None = None,
        confounders: Sequence[Array] = (),
    ) -> None:
        self.matrix = matrix = expression if isinstance(expression, Matrix) else Matrix(expression)
        if not isinstance(tested, Design):
            tested = Design(matrix.n_samples, tested, covariates, confounders=confounders)
        self.design = design = tested
        self.products = Products(matrix.products)

        self.expression, self.n_samples, self.n_genes = matrix.values, matrix.n_samples, matrix.n_genes
        self.means, self.centred, self.centred_genes = matrix.means, matrix.centred, matrix.centred_genes
        self.sum_squares, self.gram = matrix.sum_squares, matrix.gram
        self.project, self.combine = matrix.project, matrix.combine
        self.tested, self.covariates, self.confounders = design.tested, design.covariates, design.confounders
        self.basis, self.null_basis, self.tested_basis = design.basis, design.null_basis, design.tested_basis
        self.residual_df = design.residual_df
        self.controls = None if controls is None else self._gene_mask(controls)

    def _gene_mask(self, values: Array) -> Array:
        mask = np.array(values)
        if mask.dtype != bool or mask.shape != (self.n_genes,):
            raise InputError(f"controls must be True or False for each of the {self.n_genes} genes")
        mask.flags.writeable = False
        return mask

    def genes(self, chosen: Array) -> Study:
        """The study of some genes, given as a mask or as indices."""
        controls = None if self.controls is None else self.controls[chosen]
        return Study(self.matrix.genes(chosen), self.design, controls=controls)

    @shared
    def narrowed(self, contrast: str) -> Study:
        """The study in which the design's contrast of that name is all that is tested."""
        design = self.design.narrowed(self.design.contrasts[contrast])
        return Study(self.matrix, design, controls=self.controls)

    def tested_length(self) -> float:
        """The length of a single tested column after adjusting it for the covariates."""
        return float(self.design.in_basis(self.tested_basis)[0, 0])

    @shared
    def design_coordinates(self) -> Array:
        """`basis.T @ centred`: a row per design column, the tested ones last."""
        return self.project(self.basis)

    @shared
    def residual_sum_squares(self) -> Array:
        """What the full design leaves of each gene's sum of squares."""
        return self.sum_squares() - column_sum_squares(self.design_coordinates())

    @shared
    def degenerate_genes(self) -> Array:
        """A mask of genes with no noise to test against: constant, or determined by the design."""
        total = self.sum_squares()
        rounding_error = self.n_samples * (1e-13 * self.means()) ** 2
        return (total <= rounding_error) | (self.residual_sum_squares() <= _SMALLEST_RESIDUAL_SHARE * total)

    def check_genes(self) -> None:
        """Raise `FitError` if any gene is degenerate."""
        if count := np.count_nonzero(self.degenerate_genes()):
            raise FitError(f"{count} genes are constant or determined by the design, and cannot be tested")
