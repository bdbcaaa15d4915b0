"""Changes to a finished test, for any method."""

from dataclasses import replace

import numpy as np

from ccbench.errors import FitError
from ccbench.methods.adjusted_test import least_squares
from ccbench.methods.components import principal_components
from ccbench.stats.linalg import Array
from ccbench.stats.qvalue import qvalues
from ccbench.stats.regression import f_from_pvalues, f_pvalues, gene_tests
from ccbench.study import Fit, Study

_MOST_COMPONENTS = 10


def genomic_control(fit: Fit) -> Fit:
    """Rescale the test, up or down, so that the median gene has p = 0.5."""
    f = f_from_pvalues(fit.p, fit.df_tested, fit.df)
    inflation = float(np.nanmedian(f / f_from_pvalues(0.5, fit.df_tested, fit.df)))
    if not 1e-8 < inflation < 1e100:
        raise FitError("genomic control is impossible: half of the p-values are 0 or 1")
    return replace(
        fit,
        se=None if fit.se is None else fit.se * np.sqrt(inflation),
        statistic=fit.statistic / (np.sqrt(inflation) if fit.df_tested == 1 else inflation),
        p=f_pvalues(f / inflation, fit.df_tested, fit.df),
        diagnostics={**fit.diagnostics, "genomic_inflation": inflation},
        estimates=fit.estimates and fit.estimates._replace(variance=fit.estimates.variance * inflation),
        readings={name: genomic_control(reading) for name, reading in fit.readings.items()},
    )


def allow_for_holes(fit: Fit, study: Study) -> Fit:
    """Mend the tests of incomplete genes, for a method that saw them filled in.

    They change as a regression on the method's factors, or on leading components, does when it leaves the
    filled values out. Without standard errors to rescale, a gene must pass that regression's test too.
    """
    assert study.matrix.missing is not None
    factors = fit.factors
    if factors is None:
        factors = principal_components(study, min(_MOST_COMPONENTS, study.residual_df // 10), False)[1]
    filled, observed = (least_squares(study, factors, holes)[0] for holes in (False, True))
    incomplete = study.matrix.missing.sum(axis=0) > 0
    df = np.where(incomplete, np.minimum(fit.df, observed.df), np.minimum(fit.df, 1e9))
    if (
        (own := fit.estimates) is None
        and fit.se is not None
        and fit.effect is not None
        and fit.df_tested == 1
    ):
        own = filled._replace(effect=fit.effect[:, None], covariance=np.ones((1, 1)), variance=fit.se**2)
    if own is None:
        plain = gene_tests(observed)
        effect = _where(incomplete, plain.effect, fit.effect) if fit.effect is not None else None
        own_q = (
            None
            if fit.own_q is None
            else np.where(incomplete, np.maximum(fit.own_q, qvalues(plain.p)), fit.own_q)
        )
        p = np.where(incomplete, np.maximum(fit.p, plain.p), fit.p)
        return replace(fit, effect=effect, se=None, p=p, own_q=own_q)
    widening = np.linalg.cholesky(observed.covariance) @ np.linalg.inv(np.linalg.cholesky(filled.covariance))
    mended = own._replace(
        effect=own.effect + observed.effect - filled.effect,
        covariance=widening @ own.covariance @ widening.transpose(0, 2, 1),
        variance=own.variance * observed.variance / filled.variance,
        df=df,
    )
    tests = gene_tests(mended)
    statistic, p = _where(incomplete, tests.statistic, fit.statistic), _where(incomplete, tests.p, fit.p)
    return replace(fit, effect=tests.effect, se=tests.se, statistic=statistic, p=p, df=df, estimates=mended)


def _where(genes: Array, chosen: Array, otherwise: Array) -> Array:
    return np.where(genes, chosen.T, otherwise.T).T
