"""Prepare a real matrix as a background: samples x genes, rank-normalised or as raw counts."""

from io import BytesIO

import numpy as np

from ccbench.benchmark.real.geuvadis import read_geuvadis
from ccbench.benchmark.specs.backgrounds import BackgroundSpec
from ccbench.benchmark.store.layout import Layout
from ccbench.data.inputs import load_matrix
from ccbench.data.preprocessing import preprocess
from ccbench.errors import InputError
from ccbench.io.atomic import replacing
from ccbench.simulation.backgrounds import rank_normalise
from ccbench.stats.linalg import Array


def run(spec: BackgroundSpec, layout: Layout) -> None:
    values, _ = read_background(spec)
    stored = BytesIO()  # writing a file itself, NumPy would hide why it failed, such as a full disk
    np.save(stored, np.ascontiguousarray(values if spec.counts else rank_normalise(values)))
    with replacing(layout.background(str(spec.background.key))) as temporary:
        temporary.write_bytes(stored.getbuffer())


def read_background(spec: BackgroundSpec) -> tuple[Array, list[str]]:
    """Samples x usable genes, and the reader's notes."""
    if spec.background.name == "geuvadis":
        return read_geuvadis(*spec.files), []
    file = spec.files[0]
    loaded = load_matrix(file, spec.read)
    if not spec.counts:
        values = preprocess(loaded.matrix, spec.read.transform, kind=loaded.kind).values
    elif loaded.kind == "counts":
        values = loaded.matrix[:, np.isfinite(loaded.matrix).all(axis=0)].round()
    else:
        raise InputError(f"recipe: counts needs raw counts, and {file} holds {loaded.kind}")
    if values.shape[0] < 6 or values.shape[1] < 20:
        raise InputError(
            f"{file} has {len(values)} samples and {values.shape[1]} usable genes; 6 and 20 are needed"
        )
    return values, [str(note) for note in loaded.notes]
