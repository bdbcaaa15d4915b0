"""LFMM2: latent factors, with a ridge penalty on the effects of the design."""

from dataclasses import replace

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.components import components_of, direct_factors
from ccbench.stats.linalg import Array
from ccbench.stats.regression import f_from_pvalues, gene_tests
from ccbench.study import Fit, Study

_RIDGE = 1e-5


def lfmm(study: Study, k: int, *, calibrate: bool = True) -> Fit:
    """With `calibrate`, the original's genomic control, whose tails are normal however few the samples."""
    design = np.column_stack([study.tested, study.covariates])
    axes, lengths, _ = np.linalg.svd(design - design.mean(axis=0), full_matrices=False)
    removed = 1 - np.sqrt(_RIDGE / (_RIDGE + lengths**2))

    def shrink(values: Array) -> Array:
        return values - (axes * removed) @ (axes.T @ values)

    values, vectors = components_of(shrink(shrink(study.gram()).T), k)
    # This undoes the shrinking of the eigenvectors; dividing by it would magnify their rounding error.
    plain = adjusted_test(study, direct_factors(study.gram() @ shrink(vectors) / values, k))
    if not calibrate:
        return plain
    assert plain.estimates is not None
    f = plain.statistic**2 if plain.df_tested == 1 else plain.statistic
    inflation = float(np.nanmedian(f) / f_from_pvalues(0.5, plain.df_tested, np.inf))
    if not inflation > 1e-8:
        raise FitError("LFMM cannot calibrate its test: half of the genes have a statistic of 0")
    estimates = plain.estimates._replace(variance=plain.estimates.variance * inflation, df=np.inf)
    tests = gene_tests(estimates)._asdict()
    return replace(plain, **tests, estimates=estimates, diagnostics={"genomic_inflation": inflation})
