"""Choosing how to model repeated samples: by averaging, by blocks, or by one consensus correlation."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import scipy.linalg

from ccbench.data.correlation import (
    MOCK_P,
    centred_basis,
    consensus_correlation,
)
from ccbench.data.subject_model import SubjectModel, indicators
from ccbench.data.subjects import Rows, Units, Weighting, group_numbers
from ccbench.data.tested import Tested
from ccbench.errors import InputError
from ccbench.stats.linalg import Array

_LEAST_KEPT_BY_BLOCKS = 0.9  # of the information; blocks are exact, which is worth a little
_DAMPINGS = (0.3, 1, 3, 10, 30)
_ROUNDINGS = 6
_CALIBRATED, _REFUSED, _GROSS = 1.1, 1.25, 1.5  # times the nominal false-positive rate


@dataclass(frozen=True)
class Repeats:
    """The model of the samples' dependence."""

    rows: Rows
    covariates: Array  # all of them, with a row per row of the study; unwhitened
    blocks: Array  # rows that share a number may exchange their values of x
    clusters: Array | None = None  # each row's subject, where some subject has several rows
    correlation: float | None = None  # the consensus, where it is used
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def model_repeats(values: Array, keys: pd.DataFrame, tested: Tested | None, covariates: Array) -> Repeats:
    """`keys` holds the subjects, then the columns that decide the test. `values` is a sample of the genes."""
    name, of_sample = str(keys.columns[0]), group_numbers(keys.iloc[:, :1])
    x = np.empty((len(keys), 0)) if tested is None else tested.columns
    units = Units(group_numbers(keys))
    nested = len(units.sizes) == of_sample.max() + 1
    if nested and x.shape[1] == 1 and _averaging_is_costly(units, covariates):
        units = Units(np.arange(len(keys)))
    subjects, notes = of_sample[units.first_sample], []
    sizes = np.bincount(subjects)
    blocks = indicators(subjects)[:, 1:]
    plain = SubjectModel(np.eye(len(subjects)), units.mean(covariates), x[units.first_sample], subjects)
    if units.averaged:
        notes.append(
            f"Samples that share {name if nested else f'{name} and the tested value'} were averaged: "
            f"{len(keys)} samples give {len(subjects)} observations, which are the rows of the factors."
        )
    if np.ptp(units.sizes) > 0:
        design = np.hstack([blocks[units.of_sample, : None if sizes.min() > 1 else 0], covariates, x])
        alike = max(consensus_correlation(values, centred_basis(design), indicators(units.of_sample)), 0)
        plain = replace(plain, whitening=np.diag((alike + (1 - alike) / units.sizes) ** -0.5))
        notes.append("Means of more samples have more weight.")
    values, model, correlation = units.mean(values), plain, None
    if sizes.max() > 1:
        model = replace(plain, covariates=np.hstack([blocks, plain.covariates]))
        if not model.estimable or sizes.min() == 1:
            members = plain.whitening @ indicators(subjects)
            consensus = max(consensus_correlation(plain.whitening @ values, plain.basis, members), 0)
            correlated = plain.correlated(consensus)
            if not model.estimable or _information_kept(model, correlated) < _LEAST_KEPT_BY_BLOCKS:
                model, correlation = replace(correlated, by_subject=nested), consensus
        repeated = f"{np.count_nonzero(sizes > 1)} of {len(sizes)}"
        notes.append(
            f"The test compares samples within each {name}; {repeated} have more than one tested value."
            if correlation is None
            else f"All samples are used, with a consensus correlation of {correlation:.2f} within each "
            f"{name} (Smyth, Michaud and Scott (2005), Bioinformatics 21:2067); {repeated} are repeated."
        )
    if tested is not None and model.estimable and (sizes.max() > 1 or np.ptp(units.sizes) > 0):
        model = _calibrated(model, values, tested, name, notes)
    rows = Rows(units, Weighting.of(model.whitening))
    notes = [" ".join(notes) or f"Each {name} has one sample."]
    clusters = subjects if sizes.max() > 1 else None
    return Repeats(rows, model.all_covariates(), subjects * (not nested), clusters, correlation, notes)


def _averaging_is_costly(units: Units, covariates: Array) -> bool:
    """Whether covariates that vary within subjects, once averaged, would use up many degrees of freedom."""
    means = units.mean(covariates)
    varying = ~np.isclose(means[units.of_sample], covariates, rtol=1e-12).all(axis=0)
    return centred_basis(means[:, varying]).shape[1] - 1 > max(1, len(means) / 5)


def _information_kept(blocked: SubjectModel, correlated: SubjectModel) -> float:
    """The share that blocks keep, for the combination of the tested columns that loses most."""
    within, whole = (model.adjusted.T @ model.adjusted for model in (blocked, correlated))
    return float(scipy.linalg.eigvalsh(within, whole)[0])


def _calibrated(
    model: SubjectModel, values: Array, tested: Tested, name: str, notes: list[str]
) -> SubjectModel:
    """Lean less on what genes are assumed to share, until mock tests hold their error rate."""
    contrasts = list(tested.contrasts.values()) or [np.eye(model.x.shape[1])]
    mocks, single = model.mock_tests(values, contrasts), model.x.shape[1] == 1
    if single:
        strict = replace(model, by_subject=True)
        if not strict.error.size:
            raise InputError(
                f"testing {tested.name} needs more than one {name} in a group: nothing shows how they differ"
            )
        if mocks.least > 1 and strict.error.size < model.error.size:
            model, mocks = strict, strict.mock_tests(values, contrasts)
        undamped = model
        for strength in _DAMPINGS:
            if mocks.least > _CALIBRATED:
                damped = undamped.damped(strength)
                if (again := damped.mock_tests(values, contrasts)).inflation < 0.98 * mocks.inflation:
                    model, mocks = damped, again
        if model.by_subject:
            notes.append(
                f"The effect is judged by how much it differs from {name} to {name}, "
                f"on {model.error.shape[1]} degrees of freedom."
            )
        if model is not undamped:
            notes.append(f"Weights were evened out, so that no {name} has too much.")
    elif mocks.least > _CALIBRATED and mocks.beyond_chance() > _CALIBRATED:
        spherical = rounder = model
        for _ in range(_ROUNDINGS):
            rounder = rounder.rounder(values)
            if (again := rounder.mock_tests(values, contrasts)).inflation < 0.98 * mocks.inflation:
                model, mocks = rounder, again
        if model is not spherical:
            notes.append(f"Comparisons that differ more from {name} to {name} were given a larger variance.")
    # A single effect is calibrated on average, so only a gross excess shows that something is amiss.
    if mocks.least > _REFUSED and mocks.beyond_chance() > (_GROSS if single else _CALIBRATED):
        trouble = (
            f"the effects of {tested.name} differ from {name} to {name} more than the model allows: "
            f"mock tests reached p < {MOCK_P} about {mocks.inflation:.1f} times too often. "
        )
        trouble += (
            f"Leave out any {name} whose samples are much fewer, more or noisier than the others'"
            if single
            else "Test one --contrast at a time, or a trend in a numeric column: those allow for this"
        )
        raise InputError(trouble)
    return model
