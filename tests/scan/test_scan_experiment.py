import pandas as pd
import pytest
from workflow_runs import Project, plan

from ccbench import InputError


def test_factors_lose_the_hotspot_and_the_scan_keeps_it(tmp_path):
    project = Project(tmp_path).edit(run=["qtl-scan"], samples=80, genes=500)
    project.edit(qtl_scan={"methods": ["pca"], "k": [0, 10, 500], "replicates": 2}).make("qtl-scan.tsv")
    rows = pd.read_csv(project.results / "qtl-scan.tsv", sep="\t")
    assert rows["error"].notna().tolist() == (rows["k"] == 500).tolist()
    means = rows.fillna({"k": -1}).groupby("k").mean(numeric_only=True)
    scan, none, pca = (means.loc[k] for k in (-1, 0, 10))
    assert scan["cis_power"] > none["cis_power"] + 0.05
    assert scan["hotspot_power"] > 0.9 and pca["hotspot_power"] < 0.2
    assert 0.8 < scan["false_trans"] < 1.1


def test_a_method_that_needs_x_is_refused():
    with pytest.raises(InputError, match=r"qtl_scan\.methods: sva gives no factors"):
        plan({"run": ["qtl-scan"], "qtl_scan": {"methods": ["sva"]}})
