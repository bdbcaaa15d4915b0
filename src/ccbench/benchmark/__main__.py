"""Run one job of the workflow: `python -m ccbench.benchmark KIND OUTDIR [NAME KEY] < SPEC.json`."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

from ccbench.benchmark.store.health import NO_SPACE, full_disk
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.specs import from_json
from ccbench.errors import InputError
from ccbench.io.atomic import replacing


def run_job(kind: str, spec: str, layout: Layout, name: str = "", key: str = "") -> None:
    """With a key, record in a stamp that the outputs now match it."""
    run = import_module(f"ccbench.benchmark.jobs.{kind}").run
    if key:
        layout.stamp(kind, name).unlink(missing_ok=True)
    run(from_json(get_type_hints(run)["spec"], json.loads(spec)), layout)
    if key:
        with replacing(layout.stamp(kind, name)) as temporary:
            temporary.write_text(key)


def main(kind: str, outdir: str, *stamp: str) -> None:
    try:
        run_job(kind, sys.stdin.read(), Layout(Path(outdir)), *stamp)
    except InputError as error:
        sys.exit(f"ccbench: error: {error}")
    except OSError as error:
        if error.errno not in NO_SPACE:
            raise
        print(f"ccbench: error: {full_disk(Path(outdir))}")  # not to the log, which is on that disk
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
