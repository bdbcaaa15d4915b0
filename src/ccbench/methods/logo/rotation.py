"""Split each gene into the coordinates that carry x and those that carry none of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.linalg

from ccbench.errors import FitError
from ccbench.methods.logo.spectrum import (
    copy_directions,
    empty_directions,
    is_present,
    is_resolved,
    may_have_empty_directions,
)
from ccbench.stats.linalg import Array, eigenpairs_beside, orthonormalise, residualise
from ccbench.study import Study

FEWEST_RESIDUAL_DF = 3
_BLOCK_GENES = 1024
_SMALLEST_SHARE_OF_X = 1e-3


class Rotation(NamedTuple):
    """Each gene, divided by its `scale`, in an orthonormal basis of the samples.

    Of the `df` residual axes, those that hold nothing because the genes are too few are left out.
    """

    tested: Array  # tested columns x genes
    residual: Array  # axes x genes, in single precision
    eigenvalues: Array  # residual @ residual.T is diagonal, and these are its entries
    tested_basis: Array  # samples x tested columns
    residual_basis: Array  # samples x axes, in single precision
    room: Array  # 1 - each sample's leverage in the design
    df: int
    scale: Array
    empty: Array  # samples x directions in which no gene varies, which were adjusted for


def gene_blocks(n_genes: int) -> Iterator[slice]:
    """Cut the genes into runs whose temporaries stay in the cache."""
    return (slice(start, start + _BLOCK_GENES) for start in range(0, n_genes, _BLOCK_GENES))


def rotate(study: Study) -> Rotation:
    """Rotate to x and the principal axes of the residuals, where single precision is safe to multiply."""
    tested = study.design_coordinates()[study.null_basis.shape[1] :]
    scale = np.sqrt(study.residual_sum_squares() + np.sum(tested**2, axis=0))
    if study.n_genes >= study.n_samples - study.null_basis.shape[1]:
        return _rotate_many_genes(study, tested / scale, scale)
    return _rotate_few_genes(study, scale)


def _rotate_many_genes(study: Study, tested: Array, scale: Array) -> Rotation:
    residual = np.empty(study.expression.shape, dtype=np.float32)
    for genes, block in _scaled_residuals(study, study.basis.shape[1], scale):
        residual[:, genes] = block
    eigenvalues, basis, empty = _axes(study, residual, tested, scale)
    tested_basis, _, room = _design_with(empty, study)
    for genes in gene_blocks(study.n_genes):
        residual[: eigenvalues.size, genes] = basis.T @ residual[:, genes]
    residual = residual[: eigenvalues.size]
    if empty.size:  # x has turned, so what was taken out along the old x belongs in the new coordinates
        residual += (basis.T @ study.tested_basis).astype(np.float32) @ tested.astype(np.float32)
        tested = study.project(tested_basis) / scale
    return Rotation(tested, residual, eigenvalues, tested_basis, basis, room, eigenvalues.size, scale, empty)


def _axes(study: Study, residual: Array, tested: Array, scale: Array) -> tuple[Array, Array, Array]:
    """The residuals' eigenvalues and axes, and the empty directions that those leave out.

    Single precision takes half the time, and will do unless some direction is nearly empty.
    """
    values, axes = eigenpairs_beside(residual @ residual.T, study.basis.astype(np.float32))
    values, cross = values.astype(np.float64), axes.T @ (residual @ tested.T.astype(np.float32))
    if not may_have_empty_directions(values, cross, tested):
        return values, axes, np.empty((study.n_samples, 0))
    gram = np.zeros((study.n_samples, study.n_samples))
    for _, block in _scaled_residuals(study, study.null_basis.shape[1], scale):
        gram += block @ block.T
    empty = empty_directions(gram, study.null_basis, study.n_genes)
    if empty.size or not is_resolved(values):
        values, axes = eigenpairs_beside(gram, _design_with(empty, study)[1])
    return np.maximum(values, 0), axes.astype(np.float32, copy=False), empty


def _rotate_few_genes(study: Study, scale: Array) -> Rotation:
    empty = copy_directions(study.expression, study.null_basis)
    tested_basis, design, room = _design_with(empty, study)
    residuals = residualise((study.expression - study.means()) / scale, design)
    basis, lengths, loadings = scipy.linalg.svd(residuals, full_matrices=False, overwrite_a=True)
    count = np.count_nonzero(is_present(lengths**2))
    residual = (lengths[:count, None] * loadings[:count]).astype(np.float32)
    tested, df = study.project(tested_basis) / scale, study.n_samples - design.shape[1]
    return Rotation(
        tested,
        residual,
        lengths[:count] ** 2,
        tested_basis,
        basis[:, :count].astype(np.float32),
        room,
        df,
        scale,
        empty,
    )


def _design_with(empty: Array, study: Study) -> tuple[Array, Array, Array]:
    """Take `empty` as covariates: return the basis of x, that of the whole design, and each sample's room."""
    tested_basis = residualise(study.tested_basis, empty)
    if np.linalg.eigvalsh(tested_basis.T @ tested_basis)[0] < _SMALLEST_SHARE_OF_X:
        raise FitError(
            "no gene varies with the tested variable: it seems to have been regressed out of this "
            "matrix already, or to differ only between copies of the same samples"
        )
    tested_basis = orthonormalise(tested_basis)[0]
    design = np.column_stack([study.null_basis, empty, tested_basis])
    df = study.n_samples - design.shape[1]
    if df < FEWEST_RESIDUAL_DF:
        lost = f" and {empty.shape[1]} direction(s) in which no gene varies" if empty.size else ""
        raise FitError(
            f"logo needs at least {FEWEST_RESIDUAL_DF} residual degrees of freedom, and "
            f"{study.n_samples} samples leave {df} after the design{lost}"
        )
    room = 1 - np.sum(design**2, axis=1)
    # The residuals must show a sample's own noise if the test leans on it. In a group of two these are equal.
    if np.any(np.sum(tested_basis**2, axis=1) > 0.01 + 10 * room):
        raise FitError(
            "the test rests on a single sample (a group of one, or one extreme value of the tested "
            "variable), so logo cannot tell an effect from that sample's own outlying genes; "
            "leave the sample out, merge its group with another, or transform the variable"
        )
    return tested_basis, design, room


def _scaled_residuals(study: Study, n_columns: int, scale: Array) -> Iterator[tuple[slice, Array]]:
    """Blocks of genes, less the design's first `n_columns`, over their `scale`."""
    coordinates = study.design_coordinates()[:n_columns].copy()
    coordinates[0] = study.means() * study.basis[:, 0].sum()
    for genes in gene_blocks(study.n_genes):
        block = study.basis[:, :n_columns] @ coordinates[:, genes]
        np.subtract(study.expression[:, genes], block, out=block)
        block *= 1 / scale[genes]
        yield genes, block
