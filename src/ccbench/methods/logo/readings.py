"""Two readings of one study, and the rule for which of them leads. docs/logo.md has the reasons."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from ccbench.methods.adjusted_test import least_squares
from ccbench.methods.logo.estimate import estimate
from ccbench.methods.logo.factors import equivalent_factors
from ccbench.methods.logo.holes import filled_with_means
from ccbench.methods.logo.inference import progress
from ccbench.methods.logo.pattern import Pattern, find_pattern
from ccbench.stats.linalg import Array, explained_share
from ccbench.stats.moderation import moderate
from ccbench.stats.regression import Estimates, whitened
from ccbench.study import Fit, Lead, Study, shared

# 2.5 standard errors. Sparse effects, whatever their size, then leave x no component of its own.
_OWN_EFFECT_P = 0.0124
_RELATED_P = 0.1  # the total reading starts to leave the specific one here, and is uncorrected at a tenth
_CLEAR_SHARE = 0.58  # for studies too small to bound the share in the population
_MODEL_NULL_RATIO, DENSE_RATIO = 1.5, 2.5
_ABOUT_AS_WELL = 0.95  # the score is made from x, which gives x a small head start
_PRIOR_DF = 4


def logo_total(study: Study) -> Fit:
    """Does each gene go with x at all? As `logo` where x is unrelated to the structure that genes share."""
    return logo_auto(study).readings["total"]


@shared
def logo_auto(study: Study) -> Fit:
    """Both readings. The total one leads where x and the broad pattern are almost the same thing."""
    result = estimate(study)
    specific = result.estimates(result.empirical)
    distances = np.sum(whitened(specific.effect, specific.covariance) ** 2, axis=1) / specific.variance
    has_own = distances > special.chdtri(study.tested.shape[1], _OWN_EFFECT_P)
    neutral = result if study.matrix.missing is None else estimate(filled_with_means(study))
    pattern = find_pattern(neutral.rotation, neutral.held_out.errors * has_own, neutral.sample_variances)
    kappa = float(np.clip(np.log10(_RELATED_P / max(pattern.p, 1e-300)), 0, 1))
    lead = _lead(study, pattern, kappa, result.dense_ratio)
    kappa = 1.0 if lead.reading == "total" else kappa

    plain = least_squares(study, np.empty((study.n_samples, 0)))[0]
    specific = start = _in_units_of(plain, specific)
    if result.dense_ratio > _MODEL_NULL_RATIO:  # the bulk of the genes then overstates the noise
        start = _in_units_of(plain, result.estimates(result.model))
        start = start._replace(variance=np.minimum(start.variance, plain.variance))
    total = Estimates._make(
        (1 - kappa) * own + kappa * other for own, other in zip(start, plain, strict=True)
    )

    diagnostics = {"dense_ratio": result.dense_ratio, "share": lead.share, "kappa": kappa}
    rest = {"progress": progress(result), "diagnostics": diagnostics}
    readings = {
        "specific": Fit.of(_moderated(study, specific, plain.df, 0), **rest),
        "total": Fit.of(_moderated(study, total, plain.df, kappa), **rest),
    }
    # Least squares has no empirical null to absorb what the factors miss of a confounder that is close to x.
    if lead.reading == "specific" and lead.share <= 0.5 and result.dense_ratio <= _MODEL_NULL_RATIO:
        lead = replace(
            lead, factors=equivalent_factors(result.rotation, result.held_out.contrast, df_per_axis=5)
        )
    leading = readings[lead.reading]
    return replace(leading, readings={lead.reading: leading} | readings, lead=lead)


def _lead(study: Study, pattern: Pattern, kappa: float, dense_ratio: float) -> Lead:
    clear = pattern.least_share > 0.5 or (
        pattern.strong_share > _CLEAR_SHARE and pattern.least_strong_share > 0.5
    )
    share = max(pattern.share, pattern.strong_share)
    lead = partial(Lead, share=share, score=pattern.score)
    if kappa == 0 and dense_ratio <= DENSE_RATIO:
        return lead("specific", "unrelated")
    if column := _rival(study, pattern.score):
        return lead("specific", "processing", column=column)
    if clear and (kappa == 1 or dense_ratio > _MODEL_NULL_RATIO):  # few samples cannot make kappa 1
        return lead("total", "share")
    if dense_ratio > DENSE_RATIO:
        return lead("total", "dense")
    return lead("specific", "undecided" if share > 0.5 else "partial")


def _rival(study: Study, score: Array) -> str:
    """The recorded processing variable that explains the pattern best, if it does so about as well as x.

    One that determines x wins too, since nothing can then tell the two apart.
    """
    by_x = explained_share(score, study.tested, study.null_basis)
    shares = {}
    for name, block in study.design.processing.items():
        share = explained_share(score, block, study.null_basis)
        if share > _ABOUT_AS_WELL * by_x or all(
            explained_share(x, block, study.null_basis) > 1 - 1e-9 for x in study.tested.T
        ):
            shares[name] = share
    return max(shares, key=shares.__getitem__, default="")


def _in_units_of(plain: Estimates, estimates: Estimates) -> Estimates:
    """Move the size of the covariance into the variance, so that it compares with that of least squares."""
    ratios = np.linalg.solve(plain.covariance, estimates.covariance)
    size = np.trace(ratios, axis1=-2, axis2=-1) / ratios.shape[-1]
    covariance = estimates.covariance / np.expand_dims(size, (-2, -1))
    return estimates._replace(covariance=covariance, variance=estimates.variance * size)


def _moderated(study: Study, estimates: Estimates, residual_df: float | Array, kappa: float) -> Estimates:
    """Standardised genes are left alone: their variances say nothing of each other."""
    if np.var(np.log(study.sum_squares())) < special.polygamma(1, (study.n_samples - 1) / 2) / 4:
        return estimates
    # Away from least squares, a few genes are far noisier than the prior allows, so it gets limited weight.
    most_prior_df = max(_PRIOR_DF, float(np.median(residual_df))) / (1 - kappa) if kappa < 1 else np.inf
    variance, df, *_ = moderate(estimates.variance, residual_df, study.means(), most_prior_df)
    # Tails that are heavy for other reasons than a noisy variance stay so.
    return estimates._replace(
        variance=variance, df=1 / (1 / df + np.maximum(1 / estimates.df - 1 / residual_df, 0))
    )
