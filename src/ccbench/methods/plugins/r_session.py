"""An R process that holds one script and fits on request. `server.R` is the other end.

The exchange has two pipes of its own, so nothing that R prints can enter it; that goes to standard error.
"""

import atexit
import json
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ccbench.errors import FitError, InputError
from ccbench.methods.plugins.dependencies import R_SERVER, dependencies
from ccbench.methods.plugins.reference import Reference, resolve
from ccbench.stats.linalg import Array
from ccbench.study import Study


class _Session:
    def __init__(self, reference: Reference, digest: str) -> None:
        self.reference, self.digest = reference, digest
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        self.requests, self.replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        theirs = (their_input, their_output)
        # By the environment, since Rscript's launcher rewrites its arguments, and a script may read them.
        settings = {"SCRIPT": reference.source, "FUNCTION": reference.function}
        settings |= {"REQUESTS": f"/dev/fd/{their_input}", "REPLIES": f"/dev/fd/{their_output}"}
        self.process = subprocess.Popen(
            ["Rscript", R_SERVER],
            stdin=subprocess.DEVNULL,
            stdout=2,
            pass_fds=theirs,
            env=os.environ | {f"CCBENCH_{name}": str(value) for name, value in settings.items()},
        )
        for number in theirs:
            os.close(number)
        self.offered: set[str] | None = None

    def close(self, wait: float = 5) -> int:
        """R ends when its input does. Returns its exit status."""
        with suppress(OSError):
            self.requests.close()
        self.replies.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(wait)
        self.process.kill()
        return self.process.wait()

    def fit(self, arguments: Mapping[str, Any], extras: Mapping[str, Any], seed: int) -> dict[str, Any]:
        """Call the function. It gets those of `extras` that it has parameters for."""
        if self.offered is None:
            if ".error" in (greeting := self._reply()):
                raise _failure(self.reference, greeting)
            self.offered = set(greeting["parameters"])
        arrays: list[Array] = []
        named = {**arguments, **{name: extras[name] for name in sorted(self.offered & extras.keys())}}
        code = f"list(seed = {seed}L, arguments = {_as_r(named, arrays)})".encode()
        self.requests.write(np.int32(len(code)).tobytes() + code)
        for array in arrays:
            self.requests.write(array.astype(np.float64, copy=False).tobytes(order="F"))
        self.requests.flush()
        return self._reply()

    def _reply(self) -> dict[str, Any]:
        """Named parts, each a vector of strings or an array of numbers."""
        parts: dict[str, Any] = {}
        for name in self._texts():
            shape = self._read(np.int32, self._count())
            if shape.size:
                parts[name] = self._read(np.float64, int(shape.prod())).reshape(shape, order="F")
            else:
                parts[name] = self._texts()
        return parts

    def _read(self, kind: type, count: int) -> Array:
        size = count * np.dtype(kind).itemsize
        if len(data := self.replies.read(size)) < size:
            raise BrokenPipeError
        return np.frombuffer(data, kind)

    def _count(self) -> int:
        return int(self._read(np.int32, 1)[0])

    def _texts(self) -> list[str]:
        raw = (self._read(np.uint8, self._count()) for _ in range(self._count()))
        return [text.tobytes().decode(errors="replace") for text in raw]


def _failure(reference: Reference, reply: dict[str, Any]) -> FitError:
    return FitError(f"{reference} failed: {' '.join(' '.join(reply['.error']).split())}")


def _as_r(value: object, arrays: list[Array]) -> str:
    """R code for a value. Arrays are left to follow in binary, in the order in which the code reads them."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return f"read_array(c({', '.join(map(str, value.shape))}), {_as_r(value.dtype == bool, [])})"
    if isinstance(value, Mapping):
        items = (f"{_as_r(str(name), [])} = {_as_r(each, arrays)}" for name, each in value.items())
        return f"list({', '.join(items)})"
    if isinstance(value, list | tuple):
        return f"c({', '.join(_as_r(each, arrays) for each in value)})"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool | np.bool_):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, int | float | np.number):
        return f'as.numeric("{value}")'
    raise InputError(f"the option value {value!r} cannot be passed to R")


_sessions: dict[tuple[int, Reference], _Session] = {}  # by process too: a forked one must not share the pipes


@atexit.register
def _close_all() -> None:
    for (owner, _), session in _sessions.items():
        if owner == os.getpid():
            session.close()


def fit_in_r(text: str, study: Study, k: int, seed: int, options: Mapping[str, Any]) -> dict[str, Any]:
    """The parts of the list that the script's function returns. R's time is charged to the study."""
    reference, digest = resolve(text), dependencies(text).digest
    key = os.getpid(), reference
    if key in _sessions and (_sessions[key].digest != digest or _sessions[key].process.poll() is not None):
        _sessions.pop(key).close()
    x = study.tested[:, 0] if study.tested.shape[1] == 1 else study.tested
    arguments = {"Y": study.expression, "x": x, "covariates": study.covariates, "k": k}
    if clash := arguments.keys() & options.keys():
        raise InputError(f"{reference} cannot take an option called {min(clash)}")
    extras = {"controls": study.controls, "counts": study.matrix.counts}
    session = _sessions.pop(key, None) or _Session(reference, digest)
    try:
        parts = session.fit({**arguments, **options}, extras, seed)
    except BrokenPipeError:
        status = session.close()
        how = f"was killed by signal {-status}" if status < 0 else f"quit with status {status}"
        raise FitError(f"{reference} failed: R {how}") from None
    except BaseException:  # the script did not load, or an interrupt left half an exchange in the pipes
        session.close(wait=0)
        raise
    _sessions[key] = session
    study.products.charge(float(parts.pop(".seconds")[0]))
    if ".error" in parts:
        raise _failure(reference, parts)
    return parts
