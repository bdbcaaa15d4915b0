import numpy as np
import pytest
from scan.crosses import HOTSPOT, N_CIS, TARGETS, cross
from scipy import stats

from ccbench.analysis.factoring.steps import factors
from ccbench.analysis.scanning.steps import scan
from ccbench.methods.qtl import markers as marker_module
from ccbench.methods.qtl import readings
from ccbench.methods.qtl.cis import Windows, best_markers
from ccbench.methods.qtl.markers import Markers
from ccbench.methods.qtl.pairs import scan_pairs
from ccbench.methods.qtl.precision import precision
from ccbench.methods.qtl.readings import Specific, Total
from ccbench.simulation.backgrounds import synthetic_background
from ccbench.simulation.qtl_study import plant_qtls
from ccbench.stats.qvalue import null_proportion
from ccbench.study import Study


def arrays(**sizes):
    expression, genotypes, _ = cross(**sizes)
    return expression.to_numpy(copy=True).T, genotypes.to_numpy(copy=True).T


def test_the_total_reading_is_least_squares(least_squares):
    values, dosages = arrays()
    age = np.linspace(20, 60, len(values))
    study = Study(values, None, age)
    block = Markers.of(dosages).block(study.basis, np.arange(80))
    rows, genes = np.array([3, HOTSPOT, 5]), np.array([3, 350, 500])
    expected = [
        np.hstack(least_squares(values[:, g], dosages[:, m], age)) for m, g in zip(rows, genes, strict=True)
    ]
    np.testing.assert_allclose(np.transpose(Total(study).test(block, rows, genes)), expected, rtol=2e-4)


@pytest.mark.parametrize("n_genes", [60, 600])
def test_the_specific_effect_is_generalised_least_squares_without_the_gene(n_genes):
    values, dosages = arrays()
    study = Study(values[:, :n_genes])
    found = precision(study)
    scaled, x = study.centred() / found.scale, dosages[:, 0] - dosages[:, 0].mean()
    ridge = found.ridge * np.sum(scaled**2) / study.residual_df
    weighted = np.linalg.solve(scaled[:, 1:] @ scaled[:, 1:].T + ridge * np.eye(len(x)), x)
    first = np.arange(1)
    effect = Specific(study).test(Markers.of(dosages).block(study.basis, first), first, first).effect
    assert effect[0] == pytest.approx(weighted @ values[:, 0] / (weighted @ x), rel=1e-3)


def test_blocks_change_nothing_and_no_pair_is_missed(monkeypatch):
    expression, genotypes, positions = cross()
    everything = scan(expression, genotypes, positions=positions, threshold=1, window=7_000_000)
    assert len(everything.pairs) == everything.settings["tests"] == 600 * 80
    monkeypatch.setattr(marker_module, "_BLOCK", 7)
    monkeypatch.setattr(readings, "_TILE_GENES", 50)
    some = scan(expression, genotypes, positions=positions, threshold=1e-3, window=7_000_000)
    expected = everything.pairs[everything.pairs[["specific_p", "total_p"]].min(axis=1) <= 1e-3]
    assert (
        some.pairs[["marker", "gene"]].to_numpy().tolist() == expected[["marker", "gene"]].to_numpy().tolist()
    )
    near = everything.pairs.query("location == 'cis'").sort_values("specific_p").groupby("gene").first()
    assert some.cis["marker"].tolist() == near["marker"][some.cis["gene"]].tolist()
    np.testing.assert_allclose(some.cis["gene_p"], everything.cis["gene_p"], rtol=1e-2)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_cis_effects_and_the_hotspot_are_both_found(missing):
    expression, genotypes, positions = cross()
    expression = expression.mask(np.random.default_rng(0).random(expression.shape) < missing)
    result = scan(expression, genotypes, positions=positions)
    planted = result.cis[:N_CIS]
    assert (planted["q"] < 0.05).all() and (result.cis["q"][N_CIS:] < 0.05).sum() <= 6
    assert planted["effect"].mean() == pytest.approx(1, abs=0.08)
    assert 0.6 < np.std((planted["effect"] - 1) / planted["se"]) < 1.25
    assert result.hotspots["marker"].tolist() == [f"m{HOTSPOT}"]
    broad = result.pairs.query("evidence == 'shared'")
    assert set(broad["gene"]) <= set(expression.index[TARGETS]) and len(broad) > 75 * (1 - missing)
    assert broad["effect"].abs().mean() == pytest.approx(1.5, abs=0.2)
    assert (result.pairs["p"] <= 1e-5).all()


@pytest.mark.parametrize("n_genes", [8, 90, 1500])
def test_rare_null_markers_are_calibrated_among_outliers(n_genes):
    rng = np.random.default_rng(2)
    values = synthetic_background(100, n_genes, rng) + 12 * (rng.random((100, n_genes)) < 0.01)
    values[0] *= 3
    dosages = rng.permuted(np.tile(np.arange(100.0)[:, None] < 10, min(2_000_000 // n_genes, 20_000)), axis=0)
    study = Study(values)
    found = scan_pairs(study, Specific(study), Markers.of(dosages), 1e-3)
    assert 0.3 < len(found.pairs.p) / (dosages.shape[1] * n_genes * 1e-3) < 1.15
    assert found.hotspots.markers.size == 0


def test_gene_level_p_is_uniform_under_linkage():
    rng = np.random.default_rng(3)
    study = Study(synthetic_background(100, 1000, rng))
    dosages = np.cumsum(rng.random((100, 400)) < 0.05, axis=1)[:, 100:] % 2
    first = rng.integers(0, 270, 1000)
    best = best_markers(
        study, Specific(study), Markers.of(dosages), Windows(np.arange(300), first, first + 30), 0
    )
    assert stats.kstest(best.gene_p, "uniform").statistic < 0.06
    assert 0.03 < np.mean(best.gene_p < 0.05) < 0.07


def test_removed_factors_and_copied_samples_cost_no_power():
    values, dosages = arrays()
    values[:, TARGETS] = np.random.default_rng(0).normal(size=(120, 100))
    values -= values.mean(axis=0)
    components = np.linalg.svd(values, full_matrices=False)[0][:, :4]
    values -= components @ (components.T @ values)
    study = Study(np.vstack([values, values[:2]]))
    pairs = scan_pairs(study, Specific(study), Markers.of(np.vstack([dosages, dosages[:2]])), 1e-4).pairs
    assert np.sum(pairs.marker == pairs.gene) >= 0.9 * N_CIS and np.sum(pairs.marker != pairs.gene) < 12


@pytest.mark.parametrize("method", ["pca", "peer"])
def test_factors_protect_the_hotspot_without_inventing_targets(method):
    expression, genotypes, _ = cross()

    def calls(result):
        study = Study(expression.to_numpy().T, None, result.table.to_numpy())
        block = Markers.of(genotypes.to_numpy().T).block(study.basis, np.arange(80))
        rows, genes = np.divmod(Total(study).passing(block, 1e-5), 600)
        targets = np.isin(genes[rows == HOTSPOT], TARGETS)
        return np.sum(rows == genes), targets.sum(), np.sum(~targets)

    plain, protected = (
        factors(expression, genotypes=given, method=method, k=5) for given in (None, genotypes)
    )
    assert "cis mapping only" in str(plain) and f"m{HOTSPOT}" in str(protected)
    assert calls(plain)[1] < 5
    cis, targets, false = calls(protected)
    assert cis >= 0.85 * N_CIS and targets >= 90 and false <= 2


@pytest.mark.slow
def test_yeast_keeps_its_hotspots(shared_dir):
    result = scan(
        *(shared_dir / "data/yeast_brem" / f"{name}.tsv.gz" for name in ("expression", "genotypes"))
    )
    targets = result.pairs.groupby("marker").size()
    # What least squares gives with no correction.
    for marker, uncorrected in {"14_449639": 372, "15_180210": 347, "12_659357": 125}.items():
        assert result.hotspots.set_index("marker")["genes"][marker] == uncorrected <= targets[marker]


def test_effects_do_not_leak_to_correlated_neighbours_where_genes_are_few():
    rng, called = np.random.default_rng(4), []
    for _ in range(8):
        data = plant_qtls(synthetic_background(200, 300, rng), "correlated", 100, rng)
        study = Study(data.expression)
        pairs = scan_pairs(study, Specific(study), Markers.of(data.dosages), 0.01).pairs
        neighbours = data.near & ~data.affected & data.affected.any(axis=1)[:, None]
        called.append(neighbours[pairs.marker, pairs.gene].sum() / neighbours.sum())
    assert np.mean(called) < 0.025


def test_factors_report_a_fit_that_did_not_converge():
    result = factors(cross()[0], method="peer", k=3, options={"iterations": 2})
    assert any("had not converged" in warning for warning in result.warnings)


def test_scan_computes_cis_q_from_gene_level_p_values():
    expression, genotypes, positions = cross()
    cis = scan(expression, genotypes, positions=positions, window=60_000_000).cis
    assert (cis["gene_p"] > 2 * cis["p"]).mean() > 0.5  # each window holds 20 independent markers
    gene_p = cis["gene_p"].to_numpy()
    np.testing.assert_allclose(cis["q"], null_proportion(gene_p) * stats.false_discovery_control(gene_p))
    null_genes = cis.drop([*range(N_CIS), *TARGETS])
    assert (null_genes["q"] < 0.05).sum() <= 0.15 * (cis["q"] < 0.05).sum()
