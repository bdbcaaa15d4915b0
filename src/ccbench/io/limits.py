"""The largest inputs that are accepted."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from ccbench.errors import InputError

MAX_SAMPLES = 20_000
MAX_FEATURES = 5_000_000

_MATRIX_COPIES = 4  # the input, the analysed matrix and a method's work space
_GRAM_COPIES = 8


def check_size(rows: int, columns: int, copies: float = _MATRIX_COPIES) -> None:
    """Refuse a matrix, in either orientation, that is over the limits or whose analysis cannot fit."""
    shorter, longer = sorted((rows, columns))
    if shorter > MAX_SAMPLES or longer > MAX_FEATURES:
        raise InputError(_over_limit(rows, columns))
    _check_memory(8 * copies * rows * columns, rows, columns)


def check_analysis_size(samples: int, genes: int) -> None:
    """Refuse an analysis that cannot fit, counting the samples x samples matrices that methods form."""
    if samples > MAX_SAMPLES or genes > MAX_FEATURES:
        raise InputError(_over_limit(genes, samples))
    _check_memory(8 * samples * (_MATRIX_COPIES * genes + _GRAM_COPIES * samples), genes, samples)


def available_memory() -> int:
    """Bytes that this process holds or could still get, within what a container or scheduler allows."""
    process = psutil.Process()
    held = process.memory_info()
    limits = [psutil.virtual_memory().available + held.rss, *_group_limits(), *_slurm_limits()]
    if hasattr(process, "rlimit"):  # `ulimit` counts what is mapped and not yet used, too
        for resource, mapped in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                limits.append(limit - max(0, mapped - held.rss))
    return min(limits)


def _group_limits(
    membership: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")
) -> list[int]:
    """The limits of this process's control group and of those above it."""
    limits = []
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            for place in (own := Path(group.lstrip("/")), *own.parents):
                with suppress(OSError, ValueError):  # not mounted here, or "max"
                    limits.append(int((root / controllers / place / name).read_text()))
    return limits


def _slurm_limits() -> list[int]:
    """Slurm may enforce its limit by polling, with no control group. It gives megabytes, and 0 for all."""
    per_node, per_cpu, cpus = (
        int(value) if (value := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    megabytes = max(per_node, per_cpu * cpus)  # a job may inherit one of them from the job that submitted it
    return [megabytes * 2**20] if megabytes else []


def _over_limit(rows: int, columns: int) -> str:
    limit = f"{MAX_FEATURES:,} features by {MAX_SAMPLES:,} samples"
    return f"a {rows:,} x {columns:,} matrix is over the limit of {limit}"


def _check_memory(needed: float, rows: int, columns: int) -> None:
    available = available_memory()
    if needed > available:
        raise InputError(
            f"a matrix of about {rows:,} x {columns:,} needs {needed / 1e9:.1f} GB of memory, "
            f"and {available / 1e9:.1f} GB is available. Ask for more, or use fewer samples or features"
        )
