"""The Slurm profile, against stand-ins for Slurm's commands. scripts/slurm_check.sh uses the real ones."""

import os
import re
import tomllib
from pathlib import Path

import pytest
import yaml
from workflow_runs import ROOT

from ccbench.cli import main

STAND_IN = """\
#!/bin/bash
case $(basename "$0") in
sbatch)
  for word; do [[ $word == --wrap=* ]] && SLURM_JOB_ID=1 sh -c "${word#--wrap=}" &> job.log; done
  echo 1 ;;
srun) while [[ $1 == -* ]]; do shift; done; exec "$@" ;;
squeue) echo >> polls; [ "$(wc -l < polls)" -gt 7 ] && echo "1|COMPLETED" ;;
scontrol) echo "MinJobAge = 300 sec" ;;
sinfo) [[ $* == *version* ]] && echo "slurm 23.11.0" || printf "PARTITION\\nmain*\\n" ;;
esac
"""
# Each figure job notes how many others are running, in place of drawing.
COUNT_FIGURES = """\
import glob, os, sys, time
if sys.orig_argv[2:4] == ["ccbench.benchmark", "figure"]:
    open(mark := f"drawing-{os.getpid()}", "w").close()
    time.sleep(1)
    print(len(glob.glob("drawing-*")), file=open("at-once", "a"), flush=True)
    os.remove(mark)
    os._exit(1)
"""
QUICKLY = (
    "--profile",
    "slurm",
    "--slurm-init-seconds-before-status-checks",
    1,
    "--seconds-between-status-checks",
    1,
)


def on_a_cluster(project):
    for name in ("sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun", "sshare"):
        project.write({f"bin/{name}": STAND_IN})
        (project.folder / "bin" / name).chmod(0o755)
    project.environment["PATH"] = f"{project.folder / 'bin'}:{os.environ['PATH']}"
    project.environment["XDG_CONFIG_HOME"] = str(project.folder)
    return project


@pytest.mark.slow
def test_a_run_outlasts_an_outage_of_squeue(project):
    process = on_a_cluster(project).start("results/metrics.parquet", *QUICKLY)
    try:
        output = process.communicate(timeout=300)[0]
    finally:
        process.kill()
    assert process.returncode == 0, output
    assert len((project.folder / "polls").read_text()) > 7
    assert project.read()["error"].isna().all()


@pytest.mark.slow
def test_the_submitting_host_draws_two_figures_at_a_time(fitted):
    fitted.edit(experiments={"tiny": {"figures": {name: {} for name in "abcdef"}}})
    on_a_cluster(fitted).write({"site/sitecustomize.py": COUNT_FIGURES})
    fitted.environment["PYTHONPATH"] = f"{fitted.folder / 'site'}:{os.environ.get('PYTHONPATH', '')}"
    fitted.run(*(f"results/figures/{name}.png" for name in "abcdef"), *QUICKLY, "--retries", 0, fails=True)
    at_once = [int(count) for count in (fitted.folder / "at-once").read_text().split()]
    assert (len(at_once), max(at_once)) == (6, 2)


def test_the_users_own_profile_wins_and_init_does_not_hide_it(project, monkeypatch):
    def profile():
        main(["run", "--profile=slurm"])
        return Path(launched[-1][-1])

    launched = []
    monkeypatch.setattr(os, "execv", lambda _, arguments: launched.append(arguments))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(project.folder / "home"))
    monkeypatch.chdir(project.folder)
    assert profile() == ROOT / "workflow/profiles/slurm"
    project.write({"home/snakemake/slurm/config.v8+.yaml": "executor: slurm"})
    main(["init"])
    assert profile() == project.folder / "home/snakemake/slurm"
    project.write({"slurm/config.yaml": "executor: slurm"})
    assert profile() == project.folder / "slurm"


def _requirements():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return dict(re.match(r"([\w-]+)(.*)", each).groups() for each in listed)


def test_the_oldest_executor_allowed_knows_the_profiles_settings():
    oldest = _requirements()["snakemake-executor-plugin-slurm"].removeprefix(">=").partition(",")[0]
    assert [*map(int, oldest.split("."))] >= [2, 1]  # where slurm-status-command arrived


def test_the_conda_environment_has_every_library_that_a_job_imports():
    dependencies = yaml.safe_load((ROOT / "workflow/envs/jobs.yaml").read_text())["dependencies"]
    unused_by_jobs = {
        "snakemake",
        "snakemake-executor-plugin-slurm",
        "pygments",
        "platformdirs",
        "bed-reader",
    }
    expected = [name + floor for name, floor in _requirements().items() if name not in unused_by_jobs]
    assert dependencies[-1]["pip"] == expected


@pytest.mark.parametrize("path", ["envs/ccbench.yaml", "workflow/envs/jobs.yaml"])
def test_conda_environment_uses_the_pinned_python_version(path):
    dependencies = yaml.safe_load((ROOT / path).read_text())["dependencies"]
    assert f"python={(ROOT / '.python-version').read_text().strip()}" in dependencies
