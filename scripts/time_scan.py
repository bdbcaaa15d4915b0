"""Time `ccbench scan` from files to files on one core, beside the bare product and tensorQTL's trans scan."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from bed_reader import to_bed
from threadpoolctl import threadpool_limits

from ccbench.simulation.backgrounds import synthetic_background

ONE_THREAD = os.environ | dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Only the call is timed, with the matrices already in memory.
TENSORQTL = """
import time, numpy as np, pandas as pd, torch
from tensorqtl import trans
torch.set_num_threads(1)
genotypes = pd.DataFrame(np.load("dosages.npy").T).rename(index=str, columns=str)
phenotypes = pd.DataFrame(np.load("expression.npy").T).rename(index=str, columns=str)
for size in (20_000, 1_000):  # its default, and one that stays nearer the cache
    start = time.process_time()
    trans.map_trans(genotypes, phenotypes, batch_size=size, pval_threshold=1e-5, verbose=False)
    print("seconds", size, time.process_time() - start)
"""


def bare_product(expression: np.ndarray, dosages: np.ndarray) -> float:
    """In the scan's tiles, which are faster than one large product, and with nothing done to the result."""
    genes, markers = (np.ascontiguousarray(each.T, dtype=np.float32) for each in (expression, dosages))
    start = process_time()
    for first in range(0, len(markers), 2048):
        for gene in range(0, len(genes), 1024):
            markers[first : first + 2048] @ genes[gene : gene + 1024].T
    return process_time() - start


def command(folder: str, *options: str) -> tuple[float, float]:
    """CPU seconds and peak bytes."""
    program = [sys.executable, "-c", "from ccbench.cli import main; raise SystemExit(main())"]
    arguments = ["scan", "expression.parquet", "genotypes.bed", "--out", "out", *options]
    process = subprocess.Popen([*program, *arguments], cwd=folder, env=ONE_THREAD)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"samples": 400, "genes": 20_000, "markers": 100_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--tensorqtl", metavar="PYTHON", help="the interpreter of an environment that has it")
    asked, rng = parser.parse_args(), np.random.default_rng(0)
    expression = synthetic_background(asked.samples, asked.genes, rng)
    frequencies = rng.uniform(0.1, 0.5, asked.markers)
    dosages = np.array([rng.binomial(2, frequencies) for _ in range(asked.samples)], dtype=np.int8)
    samples, genes = [f"s{i}" for i in range(asked.samples)], [f"g{i}" for i in range(asked.genes)]

    def places(count: int) -> tuple[np.ndarray, np.ndarray]:
        chromosomes, positions = np.divmod(np.linspace(0, 3e9 - 1, count).astype(int), 150_000_000)
        return chromosomes + 1, positions + 1

    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        pd.DataFrame(expression.T, genes, samples).to_parquet(Path(folder, "expression.parquet"))
        table = pd.DataFrame(np.transpose(places(asked.genes)), pd.Index(genes, name="gene"), ["chr", "pos"])
        table.to_csv(Path(folder, "genes.tsv"), sep="\t")
        names = dict(zip(("chromosome", "bp_position"), places(asked.markers), strict=True))
        to_bed(Path(folder, "genotypes.bed"), dosages, names | {"iid": samples})
        bare = bare_product(expression, dosages)
        print(f"bare product: {bare:.1f} s")
        for name, options in {"scan": (), "scan with cis": ("--positions", "genes.tsv")}.items():
            seconds, peak = command(folder, *options)
            print(f"{name}: {seconds:.1f} s ({seconds / bare:.2f} times), {peak / 1e9:.2f} GB")
        if asked.tensorqtl:
            np.save(Path(folder, "expression.npy"), expression)
            np.save(Path(folder, "dosages.npy"), dosages[:, :20_000])
            output = subprocess.check_output([asked.tensorqtl, "-c", TENSORQTL], cwd=folder, env=ONE_THREAD)
            for _, size, taken in (
                line.split() for line in output.splitlines() if line.startswith(b"seconds")
            ):
                whole = float(taken) * max(asked.markers / 20_000, 1)
                print(f"tensorQTL, batches of {int(size):,}: {whole:.1f} s, scaled from 20,000 markers")


if __name__ == "__main__":
    main()
