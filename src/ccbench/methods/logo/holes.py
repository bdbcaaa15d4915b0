"""Keep filled-in values out of `logo`'s test."""

from typing import NamedTuple

import numpy as np

from ccbench.methods.adjusted_test import least_squares
from ccbench.methods.logo.factors import equivalent_factors
from ccbench.methods.logo.rotation import Rotation
from ccbench.stats.linalg import Array, unwhiten, whiten
from ccbench.study import Study


class Holes(NamedTuple):
    """How each gene's test changes when its filled values are left out. Complete genes do not change."""

    shift: Array  # tested columns x genes, added to the coordinates
    widening: Array  # genes x tested columns x tested columns: multiplies their errors
    variance: Array  # a factor on the gene's noise; NaN if too few values are left
    inverse_df: Array  # added to 1/df


def find_holes(study: Study, rotation: Rotation, contrast: Array, triangle: Array) -> Holes:
    """Compare least squares on all values and on the observed ones, under factors that mimic `logo`."""
    factors = equivalent_factors(rotation, contrast, df_per_axis=8)
    filled, observed = (least_squares(study, factors, without)[0].of(triangle) for without in (False, True))
    return Holes(
        np.nan_to_num(observed.effect - filled.effect).T,
        np.linalg.cholesky(observed.covariance) @ np.linalg.inv(np.linalg.cholesky(filled.covariance)),
        observed.variance / filled.variance,
        1 / np.asarray(observed.df) - 1 / filled.df,
    )


def filled_with_means(study: Study) -> Study:
    """Holes that were filled from leading components strengthen those, x's own included. Means do not."""
    missing, whitening = study.matrix.missing, study.matrix.whitening
    assert missing is not None
    values = unwhiten(study.expression, whitening)
    values = np.where(missing, np.mean(values, axis=0, where=~missing), values)
    return Study(whiten(values, whitening), study.design)
