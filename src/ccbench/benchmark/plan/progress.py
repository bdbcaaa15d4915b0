"""What the files on disk say of a plan: which jobs are out of date, and how the run ended.

A fit or a background is named by a hash of all that it depends on. A *tracked* job has fixed output names, so
it records its key in a stamp when it succeeds. If the stamp differs from the plan's key, a *trigger* among
the job's inputs is written anew, and Snakemake redoes the job. Only finished work writes a stamp, so neither
another run nor the loss of `.snakemake/` can let a stale number through.
"""

import atexit
import shutil
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from time import time_ns

from ccbench.benchmark.plan.job_list import Job, JobList
from ccbench.benchmark.store.health import full_disk, is_damaged, is_full
from ccbench.io.atomic import replacing


class Progress:
    def __init__(self, plan: JobList) -> None:
        self._plan, self._layout = plan, plan.layout
        self._triggers: dict[tuple[str, str], Path] = {}  # of the jobs that this run asked for

    def is_current(self, job: Job) -> bool:
        stamp = self._layout.stamp(job.kind, job.name)
        done = stamp.is_file() and stamp.read_bytes() == job.key.encode()
        return done and all(Path(output).exists() for output in job.outputs)

    def trigger(self, job: Job, executing: bool) -> Path:
        """A file newer than the job's outputs, if they are out of date. A dry run's is a temporary one."""
        if executing and not self._triggers:
            self._remove_damaged()
        if (job.kind, job.name) not in self._triggers:
            path = self._layout.trigger(job.kind, job.name)
            if not (self.is_current(job) and path.exists()):
                path = path if executing else self._scratch / job.kind / job.name
                with replacing(path) as temporary:
                    temporary.write_text(f"{job.key} {time_ns()}")  # Snakemake passes over equal contents
            self._triggers[job.kind, job.name] = path
        return self._triggers[job.kind, job.name]

    def _remove_damaged(self) -> None:
        """Delete working files that a crash has cut short, so that they are made again."""
        for path in (Path(output) for job in self._plan.all() for output in job.outputs):
            if path.is_relative_to(self._layout.work) and path.is_file() and is_damaged(path):
                path.unlink()

    @cached_property
    def _scratch(self) -> Path:
        folder = Path(mkdtemp(prefix="ccbench-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return folder

    def closing_line(self) -> str:
        layout, asked = self._layout, [self._plan.of_kind(kind)[name] for kind, name in self._triggers]
        if asked and all(map(self.is_current, asked)):
            report = [
                job for job in self._plan.all() if str(layout.report) in job.outputs and self.is_current(job)
            ]
            return f"Results are in {layout.outdir}" + (f"; start with {layout.report}" if report else "")
        if is_full(layout.outdir):
            return f"ccbench: error: {full_disk(layout.outdir)}"
        if asked and any(Path(".snakemake/locks").glob("*")):
            return (
                "Another run holds this folder. If it was killed, run the same command once with --unlock, "
                "then again without; finished fits are kept."
            )
        return "The run did not finish. The same command resumes it; finished fits are kept." if asked else ""
