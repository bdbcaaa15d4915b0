"""Scoring methods on effects planted in the user's own matrix."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed, parallel_config
from rich.console import Console
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from ccbench.analysis.auditing.advice import conclusion, recommend
from ccbench.analysis.auditing.drawing import score
from ccbench.analysis.auditing.material import FEWEST_GENES, Material
from ccbench.analysis.auditing.options import AuditOptions
from ccbench.analysis.auditing.relabelling import Labels
from ccbench.analysis.auditing.result import Audit
from ccbench.analysis.auditing.scenarios import Setting, resemblance, settings
from ccbench.analysis.auditing.stopping import FIRST_DRAWS, wanted
from ccbench.analysis.auditing.verdicts import COLUMNS, judge, summarise_scores
from ccbench.analysis.options import CALL_Q, method_name
from ccbench.data.options import DesignOptions
from ccbench.data.preparation import prepare
from ccbench.errors import InputError
from ccbench.io.limits import available_memory
from ccbench.methods.call import Call
from ccbench.methods.fitting import check_k
from ccbench.methods.plugins.reference import located
from ccbench.methods.registry import DEFAULT_METHOD, lookup, panel
from ccbench.options import keywords, takes
from ccbench.scoring.calibrated import FEWEST_REPLICATES
from ccbench.scoring.runner import fit_call, run
from ccbench.simulation.seeds import generator
from ccbench.study import Fit, Study

_MOST_REPLICATES = 10_000
_SMALL_MATRIX = 2_000_000  # values
_COPIES_PER_WORKER = 10  # of the matrix and of the Gram matrix


@takes(AuditOptions)
def audit(expression: Any, samples: Any, *, asked: AuditOptions) -> Audit:
    """Find out which methods keep their false positive rate on these data, and how much they find.

    `expression` and `samples` are those of `ccbench.associate`. Results do not depend on `cores`.

    >>> import numpy as np
    >>> from ccbench import audit
    >>> x, values = np.repeat([0, 1], 20), np.random.default_rng(0).normal(size=(40, 1000))
    >>> result = audit(values, x, methods=["none", "logo"], replicates=5, cores=1)
    >>> result.verdicts.set_index("method").loc["none", "if_confounded"]
    'inflated'
    """
    names = _checked_names(asked)
    prepared = prepare(expression, samples, **keywords(asked, DesignOptions))
    real, tested, seed = prepared.study, prepared.tested, asked.seed
    if tested is None:
        raise InputError("name the sample sheet's column to test")
    if min(asked.genes, real.n_genes) < FEWEST_GENES:
        raise InputError(f"an audit needs at least {FEWEST_GENES} testable genes")
    check_k(real, asked.k)
    notes, warnings = list(prepared.notes), list(prepared.warnings)
    names = _applicable(
        _suited(names, real, notes) if asked.methods is AuditOptions.methods else names, real, notes
    )
    if asked.replicates < FEWEST_REPLICATES:
        warnings.append(f"A verdict needs {FEWEST_REPLICATES} replicates, so all are undecided.")
    calls = [Call(located(name), asked.k, label=name) for name in names]

    with threadpool_limits(1):  # so that the background is the same on any number of cores
        outcomes = {call.name: run(real, call, seed) for call in calls}
        plain = fit_call(real, Call("none"), seed)
        like = resemblance(run(real, Call(DEFAULT_METHOD), seed).fit, plain, tested.name)
        rng, study = generator("audit background", seed), real
        if asked.genes < real.n_genes:
            study = real.genes(np.sort(rng.permutation(real.n_genes)[: asked.genes]))
            notes.append(f"Effects were planted in a random {asked.genes:,} of the genes.")
        labels = Labels(
            real.design, real.matrix.whitening, tested.columns, prepared.blocks, prepared.clusters
        )
        material = Material.of(study, labels, like.confounder, rng)
        scenarios = settings(study, plain, like)
    scores, table = _draw_until_settled(material, scenarios, like.scenario, calls, asked)

    verdicts = judge(table, {name: _calls(outcome.fit) for name, outcome in outcomes.items()})
    best = recommend(table, verdicts, like.scenario)
    for name, errors in scores.groupby("method", sort=False)["error"]:
        if error := outcomes[str(name)].error:
            warnings.append(f"{name} could not be fitted to the real data: {error}.")
        elif failed := errors.count():
            warnings.append(
                f"{name} failed on {failed} of {len(errors)} datasets, mostly thus: {errors.mode()[0]}."
            )
    return Audit(
        table=table[["method", "scenario", *COLUMNS]],
        verdicts=verdicts,
        resembles=like.scenario,
        recommended=best,
        verdict="\n".join(conclusion(verdicts, best, like, tested.name)),
        scenarios={name: setting.description for name, setting in scenarios.items()},
        notes=tuple(notes),
        warnings=tuple(warnings),
        settings={
            "methods": names,
            "replicates": asked.replicates,
            "genes": asked.genes,
            "k": asked.k,
            "seed": seed,
        },
        prepared=prepared,
    )


def _checked_names(asked: AuditOptions) -> list[str]:
    """The methods' names, once it is known that every option can be used."""
    names = list(
        dict.fromkeys(map(method_name, [asked.methods] if isinstance(asked.methods, str) else asked.methods))
    )
    for name in names:
        lookup(name)
    if not FIRST_DRAWS <= asked.replicates <= _MOST_REPLICATES:
        raise InputError(f"replicates must be between {FIRST_DRAWS} and {_MOST_REPLICATES:,}")
    if asked.seed < 0 or (asked.cores is not None and asked.cores < 1):
        raise InputError("the seed must be 0 or more, and cores 1 or more")
    return names


def _suited(names: list[str], study: Study, notes: list[str]) -> list[str]:
    """Of the methods that run unasked, those worth running on this study."""
    matrix = study.matrix
    if matrix.counts is None or matrix.missing is not None or matrix.whitening is not None:
        names = [name for name in names if lookup(name).needs != "counts"]
    if matrix.values.size > _SMALL_MATRIX and (slow := panel("small audit")):
        notes.append(f"Left out {', '.join(slow)}, which is slow on a large matrix; --methods can name it.")
        names = [name for name in names if name not in slow]
    return names


def _applicable(names: list[str], study: Study, notes: list[str]) -> list[str]:
    """The methods that can be judged on this study."""
    widths = [len(rows) for rows in study.design.contrasts.values()]
    several = (widths[0] if len(widths) == 1 else study.tested.shape[1]) > 1
    no_counts = study.matrix.counts is None or study.matrix.missing is not None
    obstacles = {
        "cannot test several levels at once; see --contrast": lambda method: (
            several and not method.multi_level
        ),
        "needs complete raw counts": lambda method: no_counts and method.needs == "counts",
        "gives no p-values to judge": lambda method: not method.gives_p,
    }
    left_out = []
    for obstacle, applies in obstacles.items():
        if unfit := [name for name in names if applies(lookup(name))]:
            left_out.append(f"Left out {', '.join(unfit)}, which {obstacle}.")
            names = [name for name in names if name not in unfit]
    if not names:
        raise InputError(" ".join(left_out) or "name at least one method")
    notes += left_out
    if helped := [name for name in names if lookup(name).needs in ("controls", "confounders")]:
        notes.append(
            f"{', '.join(helped)} got true control genes or the true confounder; yours may be worse."
        )
    return names


def _calls(fit: Fit | None) -> int | None:
    """As many as `associate` has rows with q under the threshold."""
    return None if fit is None else sum(int(np.sum(test.q < CALL_Q)) for test in fit.tests)


def _draw_until_settled(
    material: Material, scenarios: dict[str, Setting], resembled: str, calls: list[Call], asked: AuditOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per fit, and one per method and scenario. Each round takes the open ones to their next look."""
    parts = {name: setting.part for name, setting in scenarios.items()}
    targets = {call.name: dict.fromkeys(scenarios, FIRST_DRAWS) for call in calls}
    cells = [(call.name, name) for call in calls for name in scenarios]
    rows: list[dict[str, Any]] = []
    with (
        parallel_config(backend="loky", inner_max_num_threads=1),
        Parallel(_workers(material, asked.cores), return_as="generator") as parallel,
        Progress(console=Console(stderr=True), disable=not asked.progress, transient=True) as progress,
    ):
        while any(targets.values()):
            drawn, datasets = Counter((row["method"], row["scenario"]) for row in rows), defaultdict(list)
            for call in calls:
                for name, target in targets[call.name].items():
                    for replicate in range(drawn[call.name, name], target):
                        datasets[name, replicate].append(call)
            jobs = [
                delayed(score)(material, name, scenarios[name].scenario, replicate, waiting, asked.seed)
                for (name, replicate), waiting in datasets.items()
            ]
            about = f"Auditing, round {len(progress.tasks) + 1}"
            rows += [
                row for done in progress.track(parallel(jobs), len(jobs), description=about) for row in done
            ]
            table = summarise_scores(pd.DataFrame(rows), parts, resembled, asked.replicates)
            table = table.set_index(["method", "scenario"]).loc[cells].reset_index()
            targets = {str(name): wanted(own, asked.replicates) for name, own in table.groupby("method")}
    return pd.DataFrame(rows), table


def _workers(material: Material, cores: int | None) -> int:
    each = _COPIES_PER_WORKER * (material.background.nbytes + 8 * len(material.background) ** 2)
    return max(1, min(cores or cpu_count(), cpu_count(), available_memory() // each))
