"""AnnData files and objects, which hold both a matrix and its sample sheet."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccbench.errors import InputError, unknown
from ccbench.io.limits import check_analysis_size


def is_anndata(source: Any) -> bool:
    if isinstance(source, str | PathLike):
        return Path(source).suffix.lower() == ".h5ad"
    return all(hasattr(type(source), part) for part in ("obs", "var", "layers"))


@contextmanager
def _elements(source: Any) -> Iterator[tuple[Any, list[str]]]:
    """Yield a function that reads one named element, so that no other is loaded, and the layers' names."""
    if not isinstance(source, str | PathLike):
        layers = [name for name in source.layers if name is not None]  # the key None is X
        yield lambda name: source.layers[name[7:]] if "/" in name else getattr(source, name), layers
        return
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise InputError(
            f"{source}: reading h5ad requires anndata. Run `pip install anndata`, "
            "on Python 3.14 if its dependency h5py has no wheel for your Python"
        ) from None
    try:
        with h5py.File(source, "r") as file:
            yield (
                lambda name: read_elem(file[name]) if name != "X" or "X" in file else None,
                [*file.get("layers", ())],
            )
    except (OSError, KeyError) as error:
        raise InputError(f"{source}: missing, truncated or not AnnData ({error})") from None


def read_anndata_matrix(source: Any, layer: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """X or a layer, as features x samples, and `var`."""
    with _elements(source) as (read, layers):
        if layer is not None and layer not in layers:
            raise InputError(unknown("layer", layer, layers))
        samples, features = read("obs").index, read("var")
        check_analysis_size(len(samples), len(features))
        values = read("X" if layer is None else f"layers/{layer}")
    if values is None:
        raise InputError(f"the AnnData has no X; give --layer, one of: {', '.join(layers) or 'none'}")
    return pd.DataFrame(dense(values).T, features.index, samples, copy=False), features


def dense(values: Any) -> Any:
    """An array, a sparse matrix or one still on disk, as floats with NaN where it is masked."""
    values = values.to_memory() if hasattr(values, "to_memory") else values
    if hasattr(values, "toarray"):
        check_analysis_size(*values.shape)
        values = values.astype(float, copy=False).toarray()
    return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


def read_anndata_samples(source: Any) -> pd.DataFrame:
    with _elements(source) as (read, _):
        return read("obs").rename_axis("obs_names")
