"""False-positive rates of designs with repeated samples, as multiples of the nominal rate.

    uv run python scripts/calibrate_repeats.py [--background MATRIX] [--draws 20] [--methods none,logo-auto]

No gene responds. Each gene has its own correlation within subjects, from Beta(2, 2), and in time courses its
own spread of slopes. With a background (log values, genes x samples), the subject effects, slopes and noise
are different real samples, so that genes have real correlations and tails.
"""

import argparse

import numpy as np
import pandas as pd

from ccbench import InputError
from ccbench.data.preparation import prepare
from ccbench.methods.fitting import fit
from ccbench.stats.linalg import Array

GENES, LEVELS = 2000, (0.05, 0.01, 0.001)


def visits(*times: list[int]) -> pd.DataFrame:
    """A subject for each list of times. Subjects alternate between two groups."""
    rows = [(f"s{who}", "ab"[who % 2], time) for who, own in enumerate(times) for time in own]
    sheet = pd.DataFrame(rows, columns=["who", "group", "time"])
    return sheet.assign(
        visit="t" + sheet["time"].astype(str), cell=sheet["group"] + sheet["time"].astype(str)
    )


PAIRS, COURSE = visits(*[[0, 1]] * 12), visits(*[[0, 1, 2, 3, 4]] * 8)
CROSSED = "~ group * visit"
# The sheet, the options, and whether subjects have slopes of their own.
DESIGNS = {
    "12 pairs": (PAIRS, {"test": "visit"}, False),
    "4 pairs, 16 singles": (visits(*[[0, 1]] * 4, *[[0], [1]] * 8), {"test": "visit"}, False),
    "10 pairs, 10 singles": (visits(*[[0, 1]] * 10, *[[0], [1]] * 5), {"test": "visit"}, False),
    "nested, 3 each": (visits(*[[0] * 3] * 12), {"test": "group"}, False),
    "nested, 1 to 6 each": (
        visits(*[[0] * size for size in (1, 1, 2, 2, 6, 6)] * 2),
        {"test": "group"},
        False,
    ),
    "mixed, between": (PAIRS, {"formula": CROSSED, "test": "group"}, False),
    "mixed, interaction": (PAIRS, {"formula": CROSSED, "test": "group:visit"}, False),
    "mixed, two contrasts": (PAIRS, {"test": "cell", "contrast": ["b0,a0", "a1,a0"]}, False),
    "slopes": (COURSE, {"test": "time"}, True),
    "slopes, drop-outs": (visits(*[[0, 1, 2, 3, 4], [0, 1, 2], [0, 1]] * 4), {"test": "time"}, True),
    "slopes, interaction": (COURSE, {"formula": "~ group * time", "test": "group:time"}, True),
    "slopes, one contrast": (COURSE, {"test": "visit", "contrast": "t4,t0"}, True),
    "slopes, F test": (COURSE, {"test": "visit"}, True),
}


def draw(sheet: pd.DataFrame, slopes: bool, background: Array | None, rng: np.random.Generator) -> Array:
    who = pd.factorize(sheet["who"])[0]
    count = len(who) + 2 * (who.max() + 1)
    parts = rng.normal(size=(count, GENES)) if background is None else rng.permutation(background)[:count]
    noise, (own, slope) = parts[: len(who)], np.split(parts[len(who) :], 2)
    correlation = rng.beta(2, 2, GENES)
    values = np.sqrt(correlation) * own[who] + np.sqrt(1 - correlation) * noise
    return values + slopes * rng.uniform(0, 1, GENES) * slope[who] * sheet[["time"]].to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--background")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--methods", default="none,logo-auto")
    asked, background = parser.parse_args(), None
    if asked.background:
        background = pd.read_csv(asked.background, sep="\t", index_col=0, nrows=GENES).to_numpy().T
        background = (background - background.mean(axis=0)) / background.std(axis=0)
    print(f"Mean (standard error) at p < {LEVELS}, of the worst contrast")
    for name, (sheet, options, slopes) in DESIGNS.items():
        rates: dict[str, list[Array]] = {method: [] for method in asked.methods.split(",")}
        refused = 0
        for seed in range(asked.draws):
            values = draw(sheet, slopes, background, np.random.default_rng(seed))
            try:
                prepared = prepare(values, sheet, subject="who", kind="logs", **options)
            except InputError:
                refused += 1
                continue
            for method, found in rates.items():
                result = fit(prepared.study, method)
                p = np.array([test.p for test in result.tests])
                found.append(np.mean(p[..., None] < LEVELS, axis=1) / LEVELS)
        line = f"{name:22} refused {refused:2}"
        for method, found in rates.items():
            if found:
                means, errors = np.mean(found, axis=0), np.std(found, axis=0) / np.sqrt(len(found))
                worst = means[:, 1].argmax()
                cells = [
                    f"{mean:.2f} ({se:.2f})" for mean, se in zip(means[worst], errors[worst], strict=True)
                ]
                line += f" | {method} {' '.join(cells)}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
