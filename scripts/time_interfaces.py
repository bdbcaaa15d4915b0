"""Time one job through Python, the command line and the workflow: CPU seconds and peak memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from time_methods import SIZES

CCBENCH = str(Path(sys.executable).with_name("ccbench"))
# In a process of its own, since a child's peak memory counts what its parent held.
WRITE_STUDY = """
import numpy as np, pandas as pd
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
data = simulate(Scenario({}, {}, sigma_u2=0.01, rho2=0.5), "synthetic", np.random.default_rng(0))
np.savez("study.npz", y=data.expression, x=data.x)
matrix = pd.DataFrame(data.expression.T).add_prefix("sample").add_prefix("gene", axis=0)
matrix.to_parquet("matrix.parquet", compression=None, use_dictionary=False)
pd.DataFrame(dict(sample=matrix.columns, x=data.x)).to_csv("samples.csv", index=False)
"""
IN_PYTHON = (
    "import numpy, ccbench; s = numpy.load('study.npz'); ccbench.associate(s['y'], s['x'], method={!r}, k={})"
)


def measure(command: list[str], folder: str) -> str:
    """Run a command to its end, imports and child processes included."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, used = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read().decode())
    return f"{used.ru_utime + used.ru_stime:.1f} s, {used.ru_maxrss / 1e6:.1f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--methods", nargs="+", default=["logo"])
    parser.add_argument("--k", type=int, default=10)
    options = parser.parse_args()
    print("| size | method | Python | command line | workflow |\n|---|---|---|---|---|")
    for samples, genes in (SIZES[size] for size in options.sizes):
        with tempfile.TemporaryDirectory() as folder:
            measure([sys.executable, "-c", WRITE_STUDY.format(samples, genes)], folder)
            for method in options.methods:
                grid = {"samples": samples, "genes": genes, "k": options.k, "sigma_u2": 0.01, "rho2": 0.5}
                config = {
                    "run": "one",
                    "replicates": 1,
                    "methods": method,
                    "experiments": {"one": {"grid": grid}},
                }
                Path(folder, "ccbench.yaml").write_text(json.dumps(config))
                associate = [
                    CCBENCH,
                    "associate",
                    "matrix.parquet",
                    "samples.csv",
                    "--test",
                    "x",
                    "--out",
                    "out",
                ]
                commands = (
                    [sys.executable, "-c", IN_PYTHON.format(method, options.k)],
                    [*associate, "--method", method, "--k", str(options.k)],
                    [CCBENCH, "run", "results/metrics.parquet"],
                )
                cells = [f"{samples:,} × {genes:,}", f"`{method}`", *(measure(c, folder) for c in commands)]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
