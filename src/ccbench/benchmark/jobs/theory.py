"""Measure Dahl et al.'s bias theory against exact errors, on the benchmark's background."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from ccbench.benchmark.jobs.trials import background_source
from ccbench.benchmark.specs.theory import TheorySpec
from ccbench.benchmark.store.layout import THEORY_TABLES, Layout
from ccbench.benchmark.store.results import write_parquet
from ccbench.simulation.backgrounds import draw_background, standardise
from ccbench.simulation.seeds import generator
from ccbench.simulation.theory import BiasTheory
from ccbench.stats.linalg import Array

_EFFECTS = (0.1, 1.0)
_KS = (1, 2, 3, 5, 10, 20)
_BACKGROUND_SHARES = (0.0, 0.05, 0.25, 1.0)  # of a mix with white noise
_SIZE_FACTORS = (0.125, 0.25, 0.5, 1, 2)
_POINTS_PER_DRAW = 20
_RATIO_KS = (1, 5, 10, 20)
_RATIO_BINS = np.arange(0.9, 3.0, 0.02)

Rows = Iterator[tuple[str, pd.DataFrame]]


def run(spec: TheorySpec, layout: Layout) -> None:
    source = background_source(spec.background, layout)
    parts = defaultdict(list)
    for replicate in range(1, spec.replicates + 1):
        rng = generator(spec.seed, "theory", replicate)
        background = draw_background(source, spec.samples, spec.genes, rng)
        background -= background.mean(axis=0)
        theory, (n_samples, n_genes) = BiasTheory(background), background.shape
        draws = [
            (rng.standard_normal(len(background)), int(rng.integers(n_genes))) for _ in range(spec.draws)
        ]
        measures = (
            _spectrum(theory),
            _weights(background, rng),
            _agreement(theory, draws, rng),
            _ratios(theory, draws),
            _persistence(source, spec, n_samples, rng),
        )
        for measure in measures:
            for name, table in measure:
                size = {"samples": n_samples, "genes": n_genes, "background": spec.background.name}
                parts[name].append(table.assign(replicate=replicate, **size))
    for name in THEORY_TABLES:
        write_parquet(pd.concat(parts[name], ignore_index=True), layout.theory_table(name))


def _score(quantity: str, value: float, **where: float) -> tuple[str, pd.DataFrame]:
    return "scores", pd.DataFrame([{"quantity": quantity, **where, "value": value}])


def _spectrum(theory: BiasTheory) -> Rows:
    values = theory.eigenvalues[: min(theory.background.shape) - 1]
    share = values / theory.eigenvalues.sum()
    yield (
        "spectrum",
        pd.DataFrame({"pc": np.arange(1, share.size + 1), "share": share, "cumulative": share.cumsum()}),
    )


def _weights(background: Array, rng: np.random.Generator) -> Rows:
    noise = rng.standard_normal(background.shape)
    for share in _BACKGROUND_SHARES:
        mixed = np.sqrt(share) * background + np.sqrt(1 - share) * noise
        standardise(mixed)
        weights = BiasTheory(mixed).weights()
        yield (
            "weights",
            pd.DataFrame({"share": share, "pc": np.arange(1, weights.size + 1), "weight": weights}),
        )
        yield _score("weight_ratio", weights[0] / weights[1], share=share)


def _agreement(theory: BiasTheory, draws: list[tuple[Array, int]], rng: np.random.Generator) -> Rows:
    for effect, k in product(_EFFECTS, _KS):
        if k > min(theory.background.shape) - 3:
            continue
        exact = np.concatenate([np.delete(theory.exact_error(x, q, effect, k), q) for x, q in draws])
        predictions = {8: [np.delete(theory.bias(q, effect, k), q) for _, q in draws]}
        if k == 1:
            predictions[6] = [np.delete(theory.first_order_error(x, q, effect), q) for x, q in draws]
        shown = rng.permutation(exact.size)[: _POINTS_PER_DRAW * len(draws)]
        for equation, each in predictions.items():
            predicted = np.concatenate(each)
            where = {"equation": equation, "effect": effect, "k": k}
            yield _score("correlation", np.corrcoef(predicted, exact)[0, 1], **where)
            yield _score("slope", predicted @ exact / (predicted @ predicted), **where)
            if k == 1:
                yield "errors", pd.DataFrame({**where, "predicted": predicted[shown], "exact": exact[shown]})


def _ratios(theory: BiasTheory, draws: list[tuple[Array, int]]) -> Rows:
    for k in _RATIO_KS:
        if k > min(theory.background.shape) - 4:
            continue
        ratios = np.concatenate([theory.supervised_t_ratio(x, k) for x, _ in draws])
        counts = np.histogram(np.clip(ratios, _RATIO_BINS[0], _RATIO_BINS[-1]), _RATIO_BINS)[0]
        middles = (_RATIO_BINS[1:] + _RATIO_BINS[:-1]) / 2
        yield "ratios", pd.DataFrame({"k": k, "ratio": middles.round(2), "share": counts / ratios.size})
        yield _score("mean_t_ratio", ratios.mean(), k=k)
        yield _score("t_ratio_above_1", float(np.mean(ratios > 1)), k=k)


def _persistence(source: str | Array, spec: TheorySpec, n_samples: int, rng: np.random.Generator) -> Rows:
    """The error's size as samples are added to the same genes, beside the standard error's."""
    whole = draw_background(source, round(n_samples * max(_SIZE_FACTORS)), spec.genes, rng)
    order, genes = rng.permutation(len(whole)), rng.integers(whole.shape[1], size=spec.draws)
    sizes = sorted({min(max(round(n_samples * factor), 6), len(whole)) for factor in _SIZE_FACTORS})
    bias = {}
    for size in sizes:
        background = whole[order[:size]]
        theory = BiasTheory(background - background.mean(axis=0))
        errors = [np.delete(theory.exact_error(rng.standard_normal(size), q, 1.0), q) for q in genes.tolist()]
        bias[size] = np.sqrt(np.mean(np.square(errors)))
        noise = theory.eigenvalues[1:].sum() / whole.shape[1] / (size - 2)
        yield _score("rms_error", bias[size], n=size)
        yield _score("standard_error", np.sqrt(noise / size), n=size)
    yield _score("error_kept", bias[sizes[-1]] / bias[min(sizes, key=lambda size: abs(4 * size - sizes[-1]))])
