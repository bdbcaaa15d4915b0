"""A cache of costly products that also knows what each cost, so that fits sharing them are timed fairly."""

from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from functools import wraps
from time import process_time
from typing import Any, Concatenate, Protocol

import numpy as np

_Costs = dict[object, float]  # CPU seconds, by product


class _Meter:
    def __init__(self) -> None:
        self.used: _Costs = {}  # the products that the current work used
        self._computing = 0.0  # CPU seconds that the current work spent computing products

    def run[T](self, work: Callable[[], T]) -> tuple[T, float, _Costs]:
        outer_used, outer_computing = self.used, self._computing
        self.used, self._computing = {}, 0.0
        start = process_time()
        try:
            return work(), process_time() - start - self._computing, self.used
        finally:
            self.used, self._computing = outer_used, outer_computing + process_time() - start


class Products:
    """Computes each product once, and charges its cost to every piece of work that uses it.

    Work that is timed here is also charged for what it takes from `parent`.
    """

    def __init__(self, parent: Products | None = None) -> None:
        self._entries: dict[Hashable, tuple[Any, _Costs]] = {}
        self._meter: _Meter = parent._meter if parent else _Meter()

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the product called `key`. Its arrays come back read-only, since others will use it."""
        if key not in self._entries:
            value, own_seconds, used = self._meter.run(compute)
            _freeze(value)
            self._entries[key] = value, used | {object(): own_seconds}
        value, costs = self._entries[key]
        self._meter.used |= costs
        return value

    def charge(self, seconds: float) -> None:
        """Count CPU time that another process spent on the current work."""
        self._meter.used[object()] = seconds

    def timed[T](self, work: Callable[[], T]) -> tuple[T, float]:
        """Run `work`; return its result and the CPU seconds that it would take with nothing cached."""
        value, own_seconds, used = self._meter.run(work)
        return value, own_seconds + sum(used.values())


class _Owner(Protocol):
    products: Products


def shared[Owner: _Owner, **P, T](
    compute: Callable[Concatenate[Owner, P], T],
) -> Callable[Concatenate[Owner, P], T]:
    """Cache `compute(owner, ...)` on a study or a matrix, for all to use. Arguments must be hashable."""

    @wraps(compute)
    def cached(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key: Hashable = (compute, args, tuple(kwargs.items()))
        return owner.products.get(key, lambda: compute(owner, *args, **kwargs))

    return cached


def _freeze(value: object) -> None:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif isinstance(value, tuple) or is_dataclass(value):
        for part in value if isinstance(value, tuple) else vars(value).values():
            _freeze(part)
