"""Keys and random streams that follow from what a thing is, never from when it runs."""

import hashlib
import json

import numpy as np


def digest(*identity: object) -> str:
    """A stable key for values that JSON can hold."""
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]


def seed_from(*identity: object) -> int:
    return int(digest(*identity), 16)


def generator(*identity: object) -> np.random.Generator:
    return np.random.default_rng(seed_from(*identity))
