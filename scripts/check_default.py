"""Check the default method in the ways that the workflow cannot, and print those tables of docs/logo.md.

    uv run python scripts/check_default.py FOLDER [PART ...]

The parts are shuffled, holes, corrected and factors; by default, all.
FOLDER holds a folder for each public set, as `ccbench example NAME --out FOLDER/NAME` writes them.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from published_tables import markdown
from scipy import stats

from ccbench import associate
from ccbench.benchmark.real.sources import SOURCES
from ccbench.data.preparation import prepare
from ccbench.methods.adjusted_test import adjusted_test
from ccbench.methods.fitting import fit
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.seeds import generator
from ccbench.study import Factors, Study

FOLDER = Path(sys.argv[1])
LCL = "lcl_montgomery_pickrell"
BY_LAB = {
    f"study == '{study}' and sex == '{sex}' and sample != 'NA12892'": (size, sex == "male")
    for study, sizes in {"Montgomery": (20, 5), "Pickrell": (5, 20)}.items()
    for sex, size in zip(("male", "female"), sizes, strict=True)
}


@cache
def load(name):
    """Samples x genes, the sample sheet, and each gene's truth."""
    matrix, sheet = (
        pd.read_csv(FOLDER / name / f, sep="\t", index_col=0) for f in ("expression.tsv.gz", "samples.tsv")
    )
    genes = FOLDER / name / "genes.tsv"
    truth = pd.read_csv(genes, sep="\t").get("truth") if genes.exists() else None
    return np.ascontiguousarray(matrix.to_numpy(float).T), sheet, None if truth is None else truth.to_numpy()


def draw(name, groups, rng):
    """`groups` maps each of some disjoint queries on the sheet to a number of samples and their x."""
    values, sheet, _ = load(name)
    order, rows, x = rng.permutation(len(sheet)), [], []
    for query, (size, level) in groups.items():
        rows += list(order[sheet.eval(query).to_numpy()[order]][:size])
        x += [level] * size
    return values[rows], np.array(x, dtype=float)


def show(rows):
    print(markdown(pd.DataFrame.from_dict(rows, orient="index").reset_index(names="")), flush=True)


def mean(values, digits=2):
    return f"{np.mean(values):.{digits}f} ± {stats.sem(values):.{digits}f}"


@cache
def normalised(name):
    values = load(name)[0]
    values = prepare(values, np.arange(len(values)) % 2.0, independent=True).study.expression
    return values[:, generator("check", name).permutation(values.shape[1])[:3000]]


def shuffled():
    rows = {}
    for small, large, spread in ((3, 3, 1), (10, 10, 1), (8, 40, 2)):
        sets = [
            name for name in SOURCES if (FOLDER / name).is_dir() and len(normalised(name)) >= small + large
        ]
        scores = []
        for number in range(1000):
            whole = normalised(sets[number % len(sets)])
            values = generator("check", small, number).permutation(whole)[: small + large] - whole.mean(
                axis=0
            )
            values[:small] *= spread
            study = Study(values + whole.mean(axis=0), np.repeat([1.0, 0.0], [small, large]))
            study = study.genes(~study.degenerate_genes())
            default = fit(study, "logo-auto")
            labelled = any((reading.q < 0.05).any() for reading in default.readings.values())
            scores.append([(default.q < 0.05).any(), labelled, (fit(study, "none").q < 0.05).any()])
        label = f"{small} v {large}" + f", the smaller with {spread} times the sd" * (spread > 1)
        rows[f"{label} ({len(sets)} sets)"] = {
            name: f"{share:.1%}"
            for name, share in zip(
                ("any call", "any label", "any call, uncorrected"), np.mean(scores, axis=0), strict=True
            )
        }
    show(rows)


def holes():
    rows = {}
    for label, rates in {"25% anywhere": (0.25, 0.25), "50% of one group": (0, 0.5)}.items():
        scores = []
        for number in range(50):
            rng, x, signs = generator("check", label, number), np.repeat([0, 1], 30), np.resize([1, -1], 100)
            values = rng.permutation(normalised("breast_scanb"))[:60, :2000]
            values[:, :100] += 2 * np.outer(x, signs)
            values[rng.random(values.shape) < np.take(rates, x)[:, None]] = np.nan
            table = associate(values, x).table
            effect, se = (table["effect"][:100] * signs).dropna(), table["se"][:100].dropna()
            scores.append(
                [
                    effect.mean(),
                    np.mean(abs(effect - 2) < 2.02 * se),
                    np.mean(table["p"][100:].dropna() < 0.01) / 0.01,
                ]
            )
        rows[label] = dict(
            zip(
                ("effect of 2", "coverage of 95%", "FPR / 0.01"), map(mean, np.transpose(scores)), strict=True
            )
        )
    show(rows)


def corrected():
    rows = {}
    for label, flipped in {"independent of x": 15, "tied to x": 6}.items():
        scores = []
        for number in range(20):
            rng, x = generator("check", "batch", label, number), np.repeat([0, 1], 30)
            batch = abs(x - (np.arange(60) % 30 < flipped))
            values = rng.permutation(normalised("breast_scanb"))[:60]
            effect, loading = rng.normal(size=(2, values.shape[1])) * values.std(axis=0)
            effect[values.shape[1] // 20 :] = 0
            found = associate(values + np.outer(x, 2 * effect) + np.outer(batch, loading), x).corrected
            slopes = np.linalg.lstsq(np.column_stack([x, batch, np.ones(60)]), found.T)[0]
            scores.append(
                [
                    (slopes[0] @ effect / (2 * effect @ effect)) ** 2,
                    np.sum(slopes[1] ** 2) / np.sum(loading**2),
                ]
            )
        names = "variance left of the effects", "of the batch"
        rows[f"a batch {label}"] = dict(zip(names, map(mean, np.transpose(scores)), strict=True))
    show(rows)


def factors():
    """The moderated t test is limma's, to rounding."""
    rows = {}
    for samples, sigma_u2, rho2 in (
        (0, 0, 0),
        (20, 0.1, 0.3),
        (100, 0, 0),
        (100, 0.01, 0.45),
        (375, 0.01, 0.45),
    ):
        scores = []
        for number in range(50):
            rng = generator("check", "factors", samples, rho2, number)
            if samples:
                scenario = Scenario(samples, 2000, sigma_u2=sigma_u2, rho2=rho2)
                data = simulate(scenario, normalised("breast_scanb"), rng)
                study, truth = Study(data.expression, data.x), data.truth.effect != 0
            else:
                prepared = prepare(*draw(LCL, BY_LAB, rng))
                study, truth = prepared.study, load(LCL)[2][prepared.kept]
            default = fit(study, "logo-auto")
            if default.lead.factors is not None:
                limma = adjusted_test(study, Factors(default.lead.factors), moderated=not samples)
                calls = [np.sum(each.q[truth == 1] < 0.05) for each in (limma, default)]
                scores.append([np.mean(limma.p[truth == 0] < 0.01) / 0.01, *calls])
        label = f"samples {samples}, sigma_u2 {sigma_u2}, rho2 {rho2}" if samples else "sex-by-lab"
        names = "FPR / 0.01", "true calls", "the default's own"
        rows[label] = {"draws with factors": len(scores)} | dict(
            zip(names, map(mean, np.transpose(scores)), strict=True)
        )
    show(rows)


for part in (shuffled, holes, corrected, factors):
    if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
        part()
