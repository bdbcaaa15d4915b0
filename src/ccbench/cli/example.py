"""Studies to try the commands on: a small simulated one, or a public one."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ccbench.benchmark.jobs import public
from ccbench.benchmark.specs.real import PublicSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.errors import InputError
from ccbench.io.atomic import replacing
from ccbench.io.outputs import tsv
from ccbench.simulation.datasets import simulate
from ccbench.simulation.scenario import Scenario
from ccbench.simulation.seeds import generator

_SCENARIO = Scenario(
    samples=80, genes=2000, x="groups", sigma_x2=0.03, sigma_u2=0.1, rho2=0.3, confounder_error=0.3
)


def write_example(folder: Path, name: str | None) -> list[Path]:
    """Write the public study of that name, or else the simulated one."""
    contents = {folder / file: content for file, content in (_public(name) if name else _simulated()).items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs from the example; choose another folder")
    for path, content in contents.items():
        with replacing(path) as temporary:
            temporary.write_bytes(content)
    return list(contents)


def _public(name: str) -> dict[str, bytes]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        public.run(PublicSpec(name, folder), Layout(folder))
        return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def _simulated() -> dict[str, bytes]:
    """A matrix, its sample sheet and the true effects. A confounder goes with the treatment."""
    rng = generator("example")
    dataset = simulate(_SCENARIO, "synthetic", rng)
    samples = [f"sim{number + 1:02}" for number in range(_SCENARIO.samples)]
    genes = [f"simgene{number + 1:04}" for number in range(_SCENARIO.genes)]
    values = dataset.expression + rng.normal(8, 1.5, _SCENARIO.genes)
    sheet = {
        "sample": samples,
        "group": np.where(dataset.x > 0, "treated", "control"),
        "age": rng.integers(30, 80, _SCENARIO.samples),
        "rna_quality": np.round(7 + 0.8 * dataset.recorded_confounders[:, 0], 1),
    }
    truth = {"gene": genes, "effect": np.round(dataset.truth.effect * np.ptp(dataset.x), 6)}
    tables = {
        "simulated_expression.tsv": pd.DataFrame(values.T.round(3), genes, samples).reset_index(names="gene"),
        "simulated_samples.tsv": pd.DataFrame(sheet),
        "simulated_truth.tsv": pd.DataFrame(truth),
    }
    return {name: tsv(table) for name, table in tables.items()}
