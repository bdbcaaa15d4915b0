"""What only Snakemake itself can show. Each run costs seconds, so a test makes several checks."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from workflow_runs import ROOT, TINY, Project, assert_same_numbers, refitted, tiny_grid

from ccbench.cli import main

pytestmark = pytest.mark.slow

METRICS = "results/metrics.parquet"


def last_line(output):
    return output.splitlines()[-1]


def snakemake(folder, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_no_change_and_a_dry_run_leave_the_disk_alone(finished):
    before = finished.modified()
    assert "experiment_tiny" in finished.run("--dry-run", "--config", "seed=7")
    finished.write({"notes.yaml": "# a comment\nseed: 0\n"}).edit(tiny_grid(rho2=[0.5, 0]))
    output = finished.run("--configfile", "notes.yaml")
    assert "Nothing to be done" in output
    assert last_line(output) == "Results are in results; start with results/report.html"
    shutil.rmtree(finished.folder / ".snakemake")
    assert "Nothing to be done" in finished.run()
    assert finished.modified() == before


def test_several_figures_can_be_asked_for_at_once(project):
    project.edit(experiments={"tiny": {"figures": {"one": {}, "two": {}}}})
    output = project.run("results/figures/one.png", "results/figures/two.png", "--dry-run")
    assert "figure_one" in output and "figure_two" in output


def test_a_figure_setting_redraws_that_figure_and_the_report(finished):
    before = finished.modified()
    finished.edit(
        experiments={"tiny": {"figures": {"tiny": {"threshold": "q=0.05", "formats": ["svg"]}}}}
    ).run()
    changed = {
        name for name, _ in finished.modified().items() - before.items() if not name.startswith("work/")
    }
    figure = {"figures/tiny.png", "figures/tiny.tsv", "figures/tiny.svg", "figures/superseded/tiny.pdf"}
    assert changed == {*figure, "report.html"}


def test_no_stale_number_or_report_passes_without_snakemakes_records(finished):
    def rerun(seed):
        shutil.rmtree(finished.folder / ".snakemake")
        return finished.edit(seed=seed).run(METRICS), finished.read()

    original = finished.read()
    output, other = rerun(9)
    assert last_line(output) == "Results are in results"
    assert not other["rmse"].isin(original["rmse"]).any()
    assert "seed: 9" not in (finished.results / "report.html").read_text()
    pd.testing.assert_frame_equal(rerun(0)[1], original)  # its fits are still there, and older than the table


def test_other_runs_started_meanwhile_leave_no_stale_number(project):
    first = project.start(METRICS, "--cores", 1)
    while not (project.results / "work/cache").exists():
        assert first.poll() is None
        time.sleep(0.01)
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        project.run(METRICS, "--dry-run", "--config", "seed=7")
        assert "Another run holds this folder" in last_line(
            project.run(METRICS, "--config", "seed=7", fails=True)
        )
    finally:
        os.killpg(first.pid, signal.SIGCONT)
        first.communicate()
    before = project.read()
    shutil.rmtree(project.folder / ".snakemake")
    project.run(METRICS, "--config", "seed=7")
    assert not project.read()["rmse"].isin(before["rmse"]).any()


def test_a_killed_run_says_how_to_resume_and_resumes_to_the_same_results(tmp_path):
    killed, left_alone = (Project(tmp_path / name).write({"note": ""}).edit(replicates=30) for name in "ab")
    process = killed.start(METRICS, "--cores", 1)
    while not any(killed.results.glob("work/cache/[!.]*.npz")):
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert "once with --unlock" in last_line(killed.run(METRICS, fails=True))
    killed.run(METRICS, "--unlock")
    killed.run(METRICS)
    assert_same_numbers(killed.read(), left_alone.metrics())


def test_working_files_emptied_by_a_power_cut_are_made_again(finished):
    before = finished.read()
    for path in [*finished.results.glob("work/*/*.npz"), *finished.results.glob("work/experiments/*/*")]:
        path.write_bytes(b"")
    (finished.results / "metrics.parquet").unlink()
    finished.run(METRICS)
    assert_same_numbers(before, finished.read())


def test_forceall_recomputes_the_same_numbers(finished):
    before = finished.read()
    finished.run(METRICS, "--forceall", "--cores", 1)
    assert len(refitted(before, finished.read())) == 12
    assert_same_numbers(before, finished.read())


def test_awkward_paths_and_text_work_beside_another_outdir(finished):
    expected, before, first_results = finished.read(), finished.modified(), finished.results
    label, outdir = "$(touch hacked) <i>é {x} $a_$", 'it\'s a "résumé" $HOME'
    finished.edit(experiments={"tiny": {"title": label, "panels": [{"label": label}]}}, formats=["png"])
    assert last_line(finished.edit(outdir=outdir).run()).startswith(f"Results are in {outdir}")
    assert_same_numbers(finished.read().assign(panel=expected["panel"]), expected)
    assert set(finished.read()["panel"]) == {label}
    assert "<i>é" not in (finished.results / "report.html").read_text()
    assert not (finished.folder / "hacked").exists()
    assert finished.edit(outdir=first_results.name).modified() == before


def test_a_bad_config_stops_before_any_job_and_a_doubtful_one_is_noted(project):
    output = project.run("--config", "methods=[pca,smartsav]", fails=True)
    assert "unknown method 'smartsav'. Did you mean 'smartsva'?" in output
    assert "Traceback" not in output
    assert "ccbench: note: `samples` in ccbench.yaml does not apply" in project.edit(run="isva").run("-n")
    assert not project.results.exists()


def test_a_dataset_snakemakes_own_report_and_the_estimate_come_on_request(finished):
    assert "core-hours of simulating and fitting" in finished.run(
        "estimate", "results/datasets/tiny-2-1/truth.tsv"
    )
    assert len(pd.read_table(finished.results / "datasets/tiny-2-1/truth.tsv")) == 200
    finished.run("--report", "snakemake.html")
    assert "tiny.png" in (finished.folder / "snakemake.html").read_text()


def test_another_command_will_not_overwrite_the_report(finished, data):
    before = finished.modified()
    for name, table in zip(("y.csv", "samples.csv"), data, strict=True):
        table.to_csv(finished.folder / name)
    files = [str(finished.folder / name) for name in ("y.csv", "samples.csv")]
    assert main(["associate", *files, "--test", "group", "--out", str(finished.results)]) == 2
    assert finished.modified() == before


def test_it_has_no_lints(tmp_path):
    assert "in a good condition" in snakemake(tmp_path, "--snakefile", ROOT / "Snakefile", "--lint")


def test_it_runs_as_a_module_with_its_rules_renamed_and_its_results_moved(project, fitted):
    snakefile = f"""
        from ccbench.benchmark.bundle import SNAKEFILE

        rule all:
            input: "bench/results/metrics.parquet"

        module ccbench:
            snakefile: SNAKEFILE
            config: {TINY}
            prefix: "bench"

        use rule * from ccbench as ccbench_*
        """
    output = snakemake(project.write({"Snakefile": snakefile}).folder, "--cores", "1")
    assert last_line(output) == "Results are in bench/results"
    assert_same_numbers(project.edit(outdir="bench/results").read(), fitted.read())
