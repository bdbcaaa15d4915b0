"""Testing every gene for association with a variable, corrected for hidden confounders."""

from typing import Any

import pandas as pd

from ccbench.analysis.association import wording
from ccbench.analysis.association.cautions import cautions, too_small
from ccbench.analysis.association.correction import correction, fit_in_beta
from ccbench.analysis.association.explanation import explain_pattern
from ccbench.analysis.association.options import AssociateOptions
from ccbench.analysis.association.result import Association
from ccbench.analysis.association.stability import stability
from ccbench.analysis.association.table import results_table
from ccbench.analysis.progress import progress_warnings
from ccbench.data.options import DesignOptions
from ccbench.data.preparation import prepare
from ccbench.data.prepared import Prepared
from ccbench.errors import FitError, InputError
from ccbench.methods.call import Call
from ccbench.methods.fitting import check_k
from ccbench.methods.options import check_options
from ccbench.methods.registry import lookup
from ccbench.options import keywords, takes
from ccbench.scoring.runner import fit_call
from ccbench.stats.qvalue import null_proportion
from ccbench.study import Fit

_OTHERWISE = (
    "`ccbench methods` lists others; --method none --option moderated=true is limma's uncorrected test"
)


@takes(AssociateOptions)
def associate(expression: Any, samples: Any = None, *, asked: AssociateOptions) -> Association:
    """Test each gene against one variable, with and without a correction for hidden confounders.

    expression   a file or data frame, either way round; AnnData; or a samples x genes array
    samples      a file or data frame, joined by sample ID; or, with an array, the vector x.
                 AnnData's `obs` serves where none is given

    Raises `InputError` if the input cannot be used, or its subclass `FitError` if the method fails on it.

    >>> import numpy as np
    >>> from ccbench import associate
    >>> x, values = np.repeat([0, 1], 10), np.random.default_rng(0).normal(size=(20, 500))
    >>> values[:, 7] += 5 * x
    >>> int(associate(values, x).table["p"].idxmin())
    7
    """
    call, entry = asked.call, lookup(asked.method)
    check_options(call.method, call.options)
    prepared = prepare(expression, samples, **keywords(asked, DesignOptions))
    if prepared.tested is None:
        raise InputError("name the sample sheet's column to test, with --test")
    study, x = prepared.study, prepared.tested.name
    check_k(study, call.k)
    try:
        fit = fit_call(study, call, asked.seed)
    except FitError as error:
        raise FitError(f"{error}. {_OTHERWISE}") from None

    in_beta = fit_in_beta(prepared, correction(prepared, fit)) if prepared.transform == "logit" else None
    further, runs = {}, None
    if asked.stability:
        further["stability"], runs = stability(study, call, asked.seed)
    table = results_table(prepared, fit, fit_call(study, Call("none"), 0), in_beta, further)
    factors = prepared.factor_frame(
        fit.lead.factors if fit.lead else fit.factors if entry.gives_factors else None
    )

    findings = wording.counts(table, call.method, fit) + too_small(call.method, study)
    pattern, command = pd.DataFrame(), ""
    if fit.lead is not None:
        pattern = explain_pattern(prepared, fit)
        column = wording.explaining_column(fit.lead, pattern)
        findings += [wording.why(fit.lead, x), wording.next_step(fit.lead, pattern, column)]
        if column and pd.notna(pattern["left"][column]):
            command = wording.command_adjusting(column, prepared, asked, expression, samples)
    warnings = progress_warnings(call.method, fit.progress) + cautions(prepared, call.method, fit, table)
    return Association(
        table=table,
        factors=factors,
        pattern=pattern,
        stability_runs=runs,
        findings=tuple(filter(None, findings)),
        next_command=command,
        notes=(
            *prepared.notes,
            *_notes(asked, prepared, fit),
            *wording.about_factors(call.method, fit, factors.shape[1], prepared),
        ),
        warnings=(*prepared.warnings, *warnings),
        settings=asked.record | {"matrices": asked.matrices, "reading": fit.lead and fit.lead.reading},
        prepared=prepared,
        fit=fit,
    )


def _notes(asked: AssociateOptions, prepared: Prepared, fit: Fit) -> list[str]:
    method, entry, notes = asked.method, lookup(asked.method), list(fit.progress.notes)
    if not entry.uses_k and asked.k != "auto":
        notes.append(f"{method} has no K to choose, so K = {asked.k} had no effect.")
    if asked.controls is not None and entry.needs != "controls" and entry.two_step is not None:
        notes.append(f"{method} makes no use of the controls that were given.")
    if (
        prepared.study.confounders
        and entry.needs != "confounders"
        and entry.two_step is not None
        and not fit.lead
    ):
        notes.append(f"{method} makes no use of the confounders that were given.")
    if fit.own_q is None and null_proportion(fit.p) is None:
        notes.append("The p-values give no estimate of the share of null genes, so q-values take it as 1.")
    if asked.matrices:
        notes.append("The corrected matrix is for pictures: testing on it overstates significance.")
    return notes
