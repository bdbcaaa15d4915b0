"""Scored fits on disk. The format needs only NumPy, which keeps fitting jobs quick to start."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from ccbench.benchmark.store.specs import to_json
from ccbench.io.atomic import replacing
from ccbench.stats.linalg import Array

UNREADABLE = (OSError, EOFError, BadZipFile, ValueError, KeyError, NotImplementedError, RuntimeError)


class Record(NamedTuple):
    """One fit on one dataset."""

    scores: Array  # thresholds x metrics
    error: str  # "" if the fit worked
    shape: tuple[int, int]  # the dataset's samples and genes


Records = dict[tuple[Any, ...], Record]  # by a few strings and whole numbers


def save_records(path: Path, records: Records, spec: object = None) -> None:
    index = [[identity, record.error, record.shape] for identity, record in records.items()]
    with replacing(path) as temporary:
        header = to_json({"spec": spec, "index": index}).encode()
        np.savez(temporary, header=np.bytes_(header), scores=[record.scores for record in records.values()])


def load_records(path: Path) -> tuple[Records, Any]:
    """The records, and the spec as parsed JSON. A damaged file raises one of `UNREADABLE`."""
    with path.open("rb") as opened, np.load(opened) as file:
        header, scores = json.loads(file["header"].item()), file["scores"]
    records = {
        tuple(identity): Record(values, error, (shape[0], shape[1]))
        for (identity, error, shape), values in zip(header["index"], scores, strict=True)
    }
    return records, header["spec"]


def load_cache(path: Path) -> Records:
    """A cache that is absent or damaged is empty, so its fits are redone."""
    try:
        return load_records(path)[0]
    except UNREADABLE:
        return {}


def save_cache(path: Path, records: Records) -> None:
    """A failure may come from outside the key, such as a missing R package, so it is not kept."""
    save_records(path, {key: record for key, record in records.items() if not record.error})
