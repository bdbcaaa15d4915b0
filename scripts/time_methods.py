"""Time each method on one core, in Grams: multiples of the time of Y @ Y.T on the same matrix."""

import argparse
import shutil
import subprocess
import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from ccbench import associate
from ccbench.errors import InputError
from ccbench.methods.choose_k import RULES, choose_k
from ccbench.methods.fitting import fit
from ccbench.methods.registry import METHODS
from ccbench.simulation.backgrounds import rank_normalise
from ccbench.simulation.datasets import Dataset, simulate
from ccbench.simulation.scenario import Scenario
from ccbench.stats.linalg import Array

SIZES = {
    "paper": (375, 13_120),
    "small": (20, 1_000),
    "genes": (375, 131_200),
    "samples": (3_750, 13_120),
    "methylation": (200, 450_000),
}
# In Grams, at the paper's size with K = 10
TARGETS = {
    "pca": 2.2, "sva": 8.5, "sva-two-step": 10, "smartsva": 10, "isva": 13, "cate": 9, "peer": 42,
    "peer-supervised": 42, "ice": 9, "ice-reml": 10, "leapp": 15, "logo": 15, "permutation": 42,
}  # fmt: skip
_SVA = "sv <- sva(y, mod, mod0, n.sv = k, method = '{}')$sv; f.pvalue(y, cbind(mod, sv), cbind(mod0, sv))"
_SIZES = "sizes <- colSums(y) * calcNormFactors(y); "
_SVASEQ = "mod <- cbind(mod, svaseq(t(t(y) * mean(sizes) / sizes), mod, mod0, n.sv = k)$sv); "
_VOOM = "eBayes(lmFit(voom(y, mod, lib.size = sizes), mod))"
R_CALLS = {
    "sva": _SVA.format("irw"),
    "sva-two-step": _SVA.format("two-step"),
    "voom": _SIZES + _VOOM,
    "voom-svaseq": _SIZES + _SVASEQ + _VOOM,
}
R_PROGRAM = """
suppressMessages({{ library(sva); library(edgeR) }})
k <- {k}
x <- readBin("x", "double", {samples})
y <- matrix(readBin("y", "double", {samples} * {genes}), nrow = {genes})
mod <- cbind(1, x)
mod0 <- mod[, 1, drop = FALSE]
used <- system.time({{ {call} }})
cat("\\n", used[["user.self"]] + used[["sys.self"]])
"""


def run(data: Dataset, name: str, k: int) -> str:
    """Fit and test from nothing, as a user would, and say how it went."""
    study = data.study()
    if name in RULES:
        return f"K = {choose_k(study, name)}"
    progress = fit(study, name, k).progress
    return str(progress.iterations or "")


def run_associate(data: Dataset, name: str, k: int) -> str:
    """The same with `associate`'s checks of the input, its uncorrected test and its table."""
    return str(associate(data.expression, data.x, method=name, k=k).fit.progress.iterations or "")


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    """The fastest of several runs."""
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)


def traced(work: Callable[[], str]) -> tuple[str, int]:
    """The result of `work`, and the most bytes of arrays and objects that it held at once."""
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def r_seconds(data: Dataset, call: str, k: int) -> float | None:
    """R's CPU time for the same fit and test; None without R, sva and edgeR."""
    if shutil.which("Rscript") is None:
        return None
    samples, genes = data.expression.shape
    with tempfile.TemporaryDirectory() as folder:
        data.x.tofile(Path(folder, "x"))
        (data.expression if data.counts is None else data.counts).tofile(Path(folder, "y"))
        Path(folder, "time.R").write_text(R_PROGRAM.format(k=k, samples=samples, genes=genes, call=call))
        done = subprocess.run(["Rscript", "time.R"], cwd=folder, capture_output=True, text=True)
    return float(done.stdout.split()[-1]) if done.returncode == 0 else None


def background(source: str) -> str | Array:
    if source in ("synthetic", "noise"):
        return source
    from ccbench.io.matrix import read_matrix

    return rank_normalise(read_matrix(source).dropna().to_numpy().T)


def parse_arguments() -> argparse.Namespace:
    names = [*METHODS, "auto", "permutation"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="paper", help=str(SIZES))
    parser.add_argument("--samples", type=int, help="in place of the size's")
    parser.add_argument("--genes", type=int, help="in place of the size's")
    parser.add_argument("--background", default="synthetic", help="synthetic, noise, or a matrix file")
    parser.add_argument("--methods", nargs="+", choices=[*METHODS, *RULES], default=names, metavar="NAME")
    parser.add_argument("--k", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--associate", action="store_true", help="time all of ccbench.associate")
    parser.add_argument("--no-r", action="store_true", help="do not time the originals in R")
    parser.add_argument(
        "--counts", action="store_true", help="synthetic counts, for the methods that need them"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    samples, genes = SIZES[options.size]
    scenario = Scenario(options.samples or samples, options.genes or genes, sigma_u2=0.01, rho2=0.5)
    if options.counts:
        scenario = replace(scenario, recipe="counts", x="groups", confounder_sd=0.3)
    data = simulate(scenario, background(options.background), np.random.default_rng(options.seed))
    matrix = data.expression
    gram = cpu_seconds(lambda: matrix @ matrix.T, 2 * options.repeats)
    print(f"{matrix.shape[0]} x {matrix.shape[1]}, K = {options.k}; one Gram takes {gram * 1e3:.3g} ms")
    print("Memory is the peak, input included, as a multiple of the matrix.\n")
    print(f"{'':22}{'seconds':>9}{'Grams':>8}{'target':>8}{'memory':>8}{'iterations':>12}{'R, Grams':>10}")
    for name in options.methods:
        if name in METHODS:
            if options.counts != (METHODS[name].needs == "counts"):
                continue
            METHODS[name].function()  # imports are not part of a fit
        work = partial(run_associate if options.associate else run, data, name, options.k)
        try:
            outcome, peak = traced(work)
        except InputError as error:
            print(f"{name:22}{error}")
            continue
        seconds = cpu_seconds(work, options.repeats)
        in_r = r_seconds(data, R_CALLS[name], options.k) if name in R_CALLS and not options.no_r else None
        target = (
            TARGETS.get(name, "") if matrix.shape[0] == SIZES["paper"][0] and options.size == "paper" else ""
        )
        print(
            f"{name:22}{seconds:9.3f}{seconds / gram:8.1f}{target:>8}{1 + peak / matrix.nbytes:8.1f}"
            f"{outcome:>12}{f'{in_r / gram:.0f}' if in_r else '':>10}",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
