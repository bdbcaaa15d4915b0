"""Which fits an edit to the config, or damage to a file, redoes."""

import errno
import io

import numpy as np
import pandas as pd
import pytest
from workflow_runs import FIT, TINY, assert_same_numbers, plan, refitted, tiny_grid

from ccbench.benchmark.__main__ import main
from ccbench.benchmark.jobs import fit
from ccbench.benchmark.plan.progress import Progress
from ccbench.errors import InputError

pytestmark = pytest.mark.slow

ALL_FITS = 12


def test_an_added_method_or_option_is_all_that_is_fitted(fitted):
    before = fitted.read()
    after = fitted.edit(
        methods=["logo", "none", "pca", "sva", {"name": "sva", "options": {"iterations": 1}}]
    ).metrics()
    assert list(refitted(before, after)["method"]) == ["logo", "sva (iterations=1)"] * 4
    assert set(after.query("method == 'sva (iterations=1)'")["iterations"]) == {1}
    assert_same_numbers(before, after.query("method in ['none', 'pca', 'sva']"))


def test_an_added_value_or_replicate_fits_only_the_new_datasets(fitted):
    before = fitted.read()
    after = fitted.edit(tiny_grid(rho2=[0, 0.25, 0.5]), replicates=3).metrics()
    new = after.query("rho2 == 0.25 or replicate == 3")
    assert set(refitted(before, after).index) <= set(new.index)
    assert len(new) == 5 * 3 * 4
    assert_same_numbers(before, after.drop(new.index))


def test_more_replicates_for_some_fits_are_those_of_a_longer_run(fitted):
    before = fitted.read()
    more = [
        {"replicates": 4, "methods": "PCA", "where": {"rho2": 0.5}},
        {"replicates": 3, "methods": ["none"]},
    ]
    after = fitted.edit(experiments={"tiny": {"more_replicates": more}}).metrics()
    new = {(0, "none", 3), (0.5, "none", 3), (0.5, "pca", 3), (0.5, "pca", 4)}
    assert set(refitted(before, after)[FIT].itertuples(index=False, name=None)) == new
    longer = fitted.edit(replicates=4, outdir="longer").metrics()
    assert_same_numbers(after, longer.merge(after[FIT].drop_duplicates()))


def test_an_added_k_keeps_the_datasets_and_the_other_fits(fitted):
    before = fitted.read()
    after = fitted.edit(tiny_grid(k=[2, "auto"])).metrics()
    assert list(refitted(before, after)["k_rule"]) == ["auto"] * 8


def test_what_is_removed_or_relabelled_costs_no_fit(fitted):
    before = fitted.read()
    after = fitted.edit(tiny_grid(rho2=[0.5]), methods=["none", {"name": "pca", "label": "PCs"}]).metrics()
    assert refitted(before, after).empty
    assert_same_numbers(before.query("rho2 == 0.5 and method != 'sva'").replace("pca", "PCs"), after)


@pytest.mark.parametrize("edit", [{"seed": 1}, {"samples": 32}])
def test_the_seed_or_size_refits_everything(fitted, edit):
    before = fitted.read()
    after = fitted.edit(edit).metrics()
    assert len(refitted(before, after)) == ALL_FITS
    assert not after["rmse"].isin(before["rmse"]).any()


def test_a_backgrounds_contents_count_and_its_date_does_not(project):
    values = np.random.default_rng(0).normal(size=(150, 25))
    matrix = pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)
    matrix.to_csv(project.folder / "y.csv")
    first = project.edit(background="y.csv").metrics()
    assert (set(first["samples"]), set(first["genes"])) == ({25}, {150})
    matrix.to_csv(project.folder / "y.csv")
    assert project.make("metrics.parquet") == []
    matrix.iloc[0, 0] = 5
    matrix.to_csv(project.folder / "y.csv")
    assert len(refitted(first, project.metrics())) == ALL_FITS


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:200], lambda data: data[:-400] + bytes(100) + data[-300:]],
    ids=["empty", "cut", "holed"],
)
def test_an_unreadable_cache_file_is_refitted(fitted, damage):
    before = fitted.read()
    damaged = min(fitted.results.glob("work/cache/*.npz"))
    damaged.write_bytes(damage(damaged.read_bytes()))
    after = fitted.edit(replicates=3).metrics().query("replicate < 3")
    assert len(refitted(before, after)) == ALL_FITS // 2
    assert_same_numbers(before, after)


def test_code_edited_after_planning_is_not_cached_under_the_old_key(project, monkeypatch):
    monkeypatch.setattr("ccbench.benchmark.store.unchanged.method_fingerprint", lambda _: "edited.libraries")
    with pytest.raises(InputError, match="code changed while the workflow ran"):
        project.metrics()
    assert not any(project.results.rglob("*.npz"))


def test_a_job_with_other_libraries_than_the_planners_keeps_its_fits_apart(fitted, monkeypatch):
    before = fitted.read()
    monkeypatch.setattr(fit, "library_fingerprint", lambda: "a conda environment's")
    assert len(refitted(before, fitted.edit(replicates=1).metrics())) == ALL_FITS // 2


def test_a_full_disk_is_named_by_the_job_and_by_the_closing_line(tmp_path, monkeypatch, capsys):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    jobs = plan(TINY, {"outdir": str(tmp_path)})
    [job] = jobs.of_kind("fit").values()
    monkeypatch.setattr(np, "savez", no_space)
    monkeypatch.setattr("sys.stdin", io.StringIO(job.argument))
    with pytest.raises(SystemExit):
        main("fit", str(tmp_path))
    assert "the disk is full" in capsys.readouterr().out
    assert Progress(jobs).closing_line() == ""
    monkeypatch.setattr("ccbench.benchmark.store.health.TemporaryFile", no_space)
    assert "the disk is full" in Progress(jobs).closing_line()
