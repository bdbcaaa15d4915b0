"""The docs, the committed run and the shipped config must describe one and the same thing."""

import json
from importlib import import_module

import pandas as pd
import pyarrow.parquet as pq
import pytest
from workflow_runs import ROOT

from ccbench.benchmark.claims import dahl, isva
from ccbench.benchmark.plan.workflow import Plan


@pytest.fixture
def publish(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module("publish")


def test_the_docs_tables_are_those_of_the_published_run(publish, tmp_path):
    pages = publish.pages(publish.draw(tmp_path, ("overview",)))
    assert {path.name for path in pages} == {
        "README.md",
        "results.md",
        "claims.md",
        "scoreboard.md",
        "logo.md",
    }
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/publish.py"


@pytest.mark.slow
def test_every_published_figure_can_be_redrawn(publish, tmp_path):
    publish.draw(tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == set(publish.FIGURES)


def test_the_published_run_is_that_of_the_shipped_config(publish):
    recorded = json.loads(pq.read_schema(publish.PUBLISHED.summary).metadata[b"ccbench"])["config"]
    planned = Plan(publish.published_config(), thorough=False).of_kind("tables")["tables"].spec.config
    assert recorded | {"geuvadis": None} == planned | {"geuvadis": None}  # its folder follows CCBENCH_DATA
    assert sum(path.stat().st_size for path in publish.PUBLISHED.outdir.iterdir()) < 5_000_000


def test_the_published_scoreboard_has_the_configs_methods(publish):
    calls = [entry.id for entry in publish.published_config().methods]
    assert set(pd.read_table(publish.PUBLISHED.scoreboard)["method"]) == {*calls, "known-batch"}


def test_the_published_verdicts_were_reached_under_todays_criteria(publish):
    stored = pd.read_table(publish.PUBLISHED.claims, keep_default_na=False)
    assert list(stored["criterion"]) == [claim.criterion for claim in (*dahl.CLAIMS, *isva.CLAIMS)]
    simulated = stored[(stored["criterion"] != "") & ~stored["criterion"].str.startswith("studies")]
    assert len(publish.tables.judged(stored)) == len(simulated)
