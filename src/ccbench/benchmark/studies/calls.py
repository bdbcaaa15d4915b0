"""The ISVA paper's Tables 2 and 3: each method's calls, and the gene sets among them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ccbench.benchmark.specs.real import StudySpec
from ccbench.benchmark.studies.enrichment import enrichment
from ccbench.benchmark.studies.inputs import StudyInputs
from ccbench.benchmark.studies.paper import PAPER_CALLS, WITH_CONFOUNDERS
from ccbench.methods.call import Call
from ccbench.scoring.runner import fit_call, run
from ccbench.study import Design, Fit, Study

_COLUMNS = [
    "method",
    "covariates",
    "q",
    "calls",
    "tested",
    "gene_set",
    "role",
    "set_size",
    "overlap",
    "p",
    "error",
]


def calls_table(inputs: StudyInputs, spec: StudySpec, seed: int) -> pd.DataFrame:
    """A row per method and gene set. A method that fails has one row, with its reason."""
    table = pd.DataFrame(list(_rows(inputs, spec, seed)), columns=_COLUMNS).assign(q=spec.q)
    return table.astype(dict.fromkeys(["covariates", "calls", "tested", "set_size", "overlap"], "Int64"))


def _rows(inputs: StudyInputs, spec: StudySpec, seed: int) -> Iterator[dict[str, object]]:
    study = inputs.prepared.study
    known = {PAPER_CALLS[0].name: 0, WITH_CONFOUNDERS.name: len(study.confounders)}
    for name, planned in spec.fits.items():
        fit, error, _ = run(
            study, planned.call, seed, _adjusted if name == WITH_CONFOUNDERS.name else fit_call
        )
        if fit is None:
            yield {"method": name, "error": error}
            continue
        tests = {f"{name}, {contrast}": test for contrast, test in fit.contrasts.items()}
        for label, test in (tests or {name: fit}).items():
            called = test.q < spec.q
            sign = {"up": 1, "down": -1}.get(spec.direction)
            tested = called if sign is None else called & (sign * test.statistic > 0)
            about = {"method": label, "covariates": known.get(name, fit.k_used)}
            about |= {"calls": int(called.sum()), "tested": int(tested.sum())}
            sets = enrichment(tested, inputs.symbols, inputs.gene_sets)
            for row in sets.assign(role=sets["gene_set"].map(inputs.roles)).to_dict("records") or [{}]:
                yield about | row


def _adjusted(study: Study, call: Call, seed: int) -> Fit:
    covariates = np.column_stack([study.covariates, *study.confounders])
    design = Design(study.n_samples, study.tested, covariates, contrasts=study.design.contrasts)
    return fit_call(Study(study.matrix, design), call, seed)
