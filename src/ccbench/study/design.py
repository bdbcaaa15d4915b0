"""What is tested, and what is known about the samples."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy.linalg

from ccbench.errors import InputError
from ccbench.stats.linalg import Array, orthonormalise


class Design:
    """Read-only columns, with a row per sample.

    tested       x: a vector or several columns; None when only factors are wanted
    covariates   known covariates, without an intercept
    contrasts    by name, combinations of the tested columns: a row for a t test, several for an F test.
                 Without any, the tested columns are tested together
    confounders  a block of columns per known confounder, for selecting factors; they enter no model
    processing   by name, a block per recorded technical variable, such as batch; they enter no model
    """

    def __init__(
        self,
        n_samples: int,
        tested: Array | None = None,
        covariates: Array | None = None,
        *,
        contrasts: Mapping[str, Array] | None = None,
        confounders: Sequence[Array] = (),
        processing: Mapping[str, Array] | None = None,
    ) -> None:
        self.n_samples = n_samples
        self.tested = self._columns(tested, "the tested variable")
        self.contrasts = {name: np.atleast_2d(rows).astype(float) for name, rows in (contrasts or {}).items()}
        self.confounders = tuple(self._columns(block, "a known confounder") for block in confounders)
        self.processing = {name: self._columns(block, name) for name, block in (processing or {}).items()}

        covariates = self._columns(covariates, "the covariates")
        design = np.column_stack([covariates, self.tested])
        # Centring first keeps a covariate such as a Unix time apart from the intercept.
        centred = np.where(np.ptp(design, axis=0) > 0, design - design.mean(axis=0), 0)
        self.basis, kept = orthonormalise(np.column_stack([np.ones(n_samples), centred]))
        kept_covariates = kept[(kept > 0) & (kept <= covariates.shape[1])] - 1
        self.covariates = covariates[:, kept_covariates]
        self.null_basis = self.basis[:, : 1 + kept_covariates.size]  # spans [1, covariates]
        self.tested_basis = self.basis[:, 1 + kept_covariates.size :]  # x, adjusted for those
        self.residual_df = n_samples - self.basis.shape[1]
        self._check()
        for array in (self.basis, self.null_basis, self.tested_basis, self.covariates):
            array.flags.writeable = False

    def contrast_rows(self) -> Array:
        """The rows of every contrast, in order; without any, a row for each tested column."""
        return np.vstack(list(self.contrasts.values()) or [np.eye(self.tested.shape[1])])

    def narrowed(self, contrast: Array) -> Design:
        """The same model, recoded so that `contrast` is all that is tested."""
        rest = self.tested @ scipy.linalg.null_space(contrast)
        return Design(
            self.n_samples,
            self.tested @ np.linalg.pinv(contrast),
            np.column_stack([rest, self.covariates]),
            confounders=self.confounders,
            processing=self.processing,
        )

    def in_basis(self, basis: Array) -> Array:
        """The coordinates of the centred tested columns on an orthonormal `basis`."""
        return basis.T @ (self.tested - self.tested.mean(axis=0))

    def _columns(self, values: Array | None, name: str) -> Array:
        if values is None:
            return np.empty((self.n_samples, 0))
        columns = np.array(values, dtype=np.float64)
        if columns.ndim not in (1, 2) or len(columns) != self.n_samples:
            raise InputError(f"{name} needs one row for each of the {self.n_samples} samples")
        if not np.isfinite(columns).all():
            raise InputError(f"missing or infinite values in {name}")
        columns.flags.writeable = False
        return columns if columns.ndim == 2 else columns[:, None]

    def _check(self) -> None:
        if (np.ptp(self.tested, axis=0) == 0).any():
            raise InputError("the tested variable is constant")
        if self.residual_df < 1:
            raise InputError(f"{self.n_samples} samples are too few for this design: no residual is left")
        if self.tested_basis.shape[1] < self.tested.shape[1]:
            raise InputError(
                "the covariates determine the tested variable, so its effect cannot be estimated"
            )
        for name, rows in self.contrasts.items():
            if rows.shape[1] != self.tested.shape[1] or np.linalg.matrix_rank(rows) < len(rows):
                raise InputError(f"the contrast {name} needs independent rows, each as wide as x")
