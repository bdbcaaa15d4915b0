"""Negative-control genes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.data.identity import some_of
from ccbench.errors import InputError
from ccbench.io.cells import cell_text
from ccbench.io.tables import read_names
from ccbench.stats.linalg import Array


def control_mask(controls: Path | Iterable[Any] | None, genes: pd.Index, notes: list[str]) -> Array | None:
    """Find control genes, given as IDs (positions, for a plain array) or as a mask."""
    if controls is None:
        return None
    controls = read_names(controls) if isinstance(controls, Path) else controls
    given = np.array([controls] if isinstance(controls, str) else list(controls))
    if given.dtype == bool:
        if len(given) != len(genes):
            raise InputError(f"the mask of control genes has {len(given)} entries for {len(genes)} genes")
        return given
    wanted = {cell_text(name) for name in given.tolist()}
    mask = genes.astype(str).isin(wanted)
    if not mask.any():
        raise InputError(f"no control gene is in the matrix, whose IDs are like {some_of(genes)}")
    notes.append(f"{genes[mask].nunique():,} of the {len(wanted):,} control genes are in the matrix.")
    return mask
