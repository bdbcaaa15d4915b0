"""Planning the workflow from tests, and running it: through Snakemake, or far faster in this process."""

import os
import subprocess
import sys
from contextlib import chdir
from copy import deepcopy
from functools import cache
from pathlib import Path
from textwrap import dedent

import pandas as pd
import yaml

from ccbench.benchmark.__main__ import run_job
from ccbench.benchmark.config.layers import Layer, combine
from ccbench.benchmark.plan.progress import Progress
from ccbench.benchmark.plan.workflow import Plan

ROOT = Path(__file__).parents[1]
TINY = {
    "run": ["tiny"],
    "samples": 30,
    "genes": 200,
    "replicates": 2,
    "methods": ["none", "pca", "sva"],
    "experiments": {"tiny": {"grid": {"k": 2, "sigma_u2": 0.1, "rho2": [0, 0.5]}}},
}
FIT = ["rho2", "method", "replicate"]


def merged(under, *layers):
    for over in layers:
        if isinstance(under, dict) and isinstance(over, dict):
            over = under | {key: merged(under.get(key), value) for key, value in over.items()}
        under = deepcopy(over)
    return under


@cache
def shipped(name):
    return Layer.read(ROOT / "config" / name).values


def settings(*layers):
    """The config and its notes. A layer is a `Layer`, or just its values."""
    layers = [each if isinstance(each, Layer) else Layer("ccbench.yaml", each) for each in layers]
    return combine(Layer("config.yaml", shipped("config.yaml")), layers)


def plan(*layers):
    return Plan(settings(*layers)[0])


def tiny_grid(**grid):
    return {"experiments": {"tiny": {"grid": grid}}}


class Project:
    """A folder in which a user edits ccbench.yaml and runs the workflow."""

    def __init__(self, folder):
        self.folder, self.config = folder, deepcopy(TINY)
        self.environment = dict(os.environ)

    @property
    def results(self):
        return self.folder / self.config.get("outdir", "results")

    def edit(self, *layers, **values):
        self.config = merged(self.config, *layers, values)
        return self

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(dedent(text))
        return self

    def start(self, *arguments):
        (self.folder / "ccbench.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        command = [sys.executable, "-c", "from ccbench.cli import main; main()", "run", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, start_new_session=True, **pipes
        )

    def run(self, *arguments, fails=False):
        process = self.start(*arguments)
        output = process.communicate()[0]
        assert (process.returncode != 0) == fails, output
        return output

    def make(self, *targets):
        """Run the jobs behind these files, or all, in this process. Return the kinds of those that ran."""
        with chdir(self.folder):
            jobs = plan(self.config)
            for target in targets:
                if target.startswith("datasets/"):
                    jobs.job("dataset", target.split("/")[1])
            makers, ran = {output: job for job in jobs.all() for output in job.outputs}, []

            def make(job):
                if not (Progress(jobs).is_current(job) if job.key else all(map(os.path.exists, job.outputs))):
                    for needed in filter(makers.__contains__, job.inputs):
                        make(makers[needed])
                    if job.key:
                        Progress(jobs).trigger(job, executing=True)
                    run_job(job.kind, job.argument, jobs.layout, job.name, job.key)
                    ran.append(job.kind)

            for target in [str(jobs.layout.outdir / each) for each in targets] or jobs.targets:
                make(makers[target])
        return ran

    def metrics(self):
        """Make metrics.parquet alone, in this process, and read it."""
        self.make("metrics.parquet")
        return self.read()

    def read(self):
        return pd.read_parquet(self.results / "metrics.parquet")

    def modified(self):
        files = [path for path in self.results.rglob("*") if path.is_file() and not path.name.startswith(".")]
        return {str(path.relative_to(self.results)): path.stat().st_mtime_ns for path in files}


def refitted(before, after):
    """The fits that were computed anew. A measured time is never the same twice, so it marks them."""
    return after[~after["seconds"].isin(before["seconds"])].drop_duplicates(FIT)


def assert_same_numbers(left, right):
    pd.testing.assert_frame_equal(
        *(table.drop(columns=["seconds", "cell"]).reset_index(drop=True) for table in (left, right)),
        check_exact=True,
    )
