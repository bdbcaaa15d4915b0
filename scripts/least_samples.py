"""Measure each method's least sample size on thinned counts, by the rule in docs/methods.md."""

import argparse
from itertools import product

import pandas as pd
from threadpoolctl import threadpool_limits

from ccbench.io.matrix import read_matrix
from ccbench.methods.call import Call
from ccbench.methods.registry import METHODS
from ccbench.scoring.trial import Trial
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.seeds import generator

SIZES = [6, 10, 14, 20, 60]
LEVEL = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "counts", nargs="*", help="raw counts of 60 or more samples, to use beside synthetic ones"
    )
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS), metavar="NAME")
    parser.add_argument("--replicates", type=int, default=25)
    options = parser.parse_args()
    sources = ["synthetic", *(read_matrix(file).to_numpy().T for file in options.counts)]
    rows = []
    for (number, source), size, replicate in product(enumerate(sources), SIZES, range(options.replicates)):
        rng = generator("least samples", number, size, replicate)
        data = simulate(Scenario(size, 2000, "counts", "groups"), source, rng)
        trial = Trial(data, replicate, thresholds=[f"q={LEVEL}"])
        rows += [{"method": name, "size": size, **trial.score(Call(name))[0]} for name in options.methods]

    fdp = pd.DataFrame(rows).groupby(["method", "size"], sort=False)["fdp"]
    mean, error = fdp.mean().unstack(), fdp.sem().unstack()
    limit = mean[SIZES[-1]].clip(lower=LEVEL) + LEVEL
    too_high = (mean - 2 * error).gt(limit, axis=0)[SIZES[:-1]]
    print(mean.round(2).assign(least=(too_high * SIZES[1:]).max(axis=1)).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
