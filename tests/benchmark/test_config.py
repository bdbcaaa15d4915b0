import pytest
from workflow_runs import ROOT, TINY, plan, shipped, tiny_grid

from ccbench.errors import InputError

EXAMPLE = str(ROOT / "examples/residual_pca.py")


def experiment(**values):
    return {"experiments": {"tiny": values}}


def more(**values):
    return experiment(more_replicates=[{"replicates": 5, **values}])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"replicate": 3}, r"unknown key 'replicate'. Did you mean 'replicates'\? Allowed: run, "),
        ({"replicates": 0}, "replicates: .* greater than or equal to 1"),
        ({"samples": "many"}, "samples: .*integer.*'many'"),
        ({"samples": 10**9}, "samples: .* less than or equal to 20000"),
        ({"samples": 20_000, "genes": 2_000_000}, "samples x genes must be at most"),
        ({"run": ["globl"]}, "run: unknown experiment 'globl'. Did you mean 'global'"),
        ({"methods": ["pca", "pca"]}, "methods: 'pca' is listed twice"),
        (
            {"methods": [{"name": "sva", "options": {"iteration": 3}}]},
            "methods.0.options: .*Did you mean 'iterations'",
        ),
        ({"methods": [{"name": "sva", "options": {"iterations": -1}}]}, "methods.0.options: .*iterations=-1"),
        ({"background": "nowhere.tsv"}, "background: there is no file 'nowhere.tsv'. Allowed: synthetic"),
        ({"colours": {"pca": "bleu"}}, "colours.pca: 'bleu' is no colour"),
        ({"outdir": "a{b}"}, "outdir: "),
        ({"studies": [{"name": "a", "matrix": "nowhere"}]}, "studies.0.matrix: there is no file"),
        ({"studies": [{"name": "../a", "simulated": True}]}, "only letters, digits"),
        (tiny_grid(sigma_x=0.1), "experiments.tiny.grid: unknown key 'sigma_x'. Did you mean 'sigma_x2'"),
        (tiny_grid(rho2=[0, 1.5]), "experiments.tiny.grid: rho2 = 1.5: .* less than or equal to 1"),
        (tiny_grid(rho2=float("nan")), "rho2 = nan"),
        (tiny_grid(sigma_x2=0.95), r"experiments.tiny: sigma_x2 \+ sigma_u2 must be at most 1"),
        (tiny_grid(k=[2, 28]), "k = 28 is too large for 30 samples and 200 genes. Allowed: 0 to 27"),
        (tiny_grid(k=14, split=True), "15 samples in each half"),
        (tiny_grid(k=1.5), "K must be a whole number"),
        (tiny_grid(recipe="local"), "rho2 has no effect with recipe: local"),
        (experiment(panels=[{"rho2": 0.1}]), "rho2 varies in `grid` and is also set by a panel"),
        (more(methods=["peer"]), "tiny.more_replicates.0: unknown method 'peer'. .*Allowed: none, pca, sva"),
        (more(where={"rho2": 0.4}), "no cell has rho2 = 0.4. Allowed: 0.0, 0.5"),
        (more(where={"k": 3}), "no cell has k = 3. Allowed: 2"),
        (more(where={"rho": 0}), "more_replicates.0.where: unknown key 'rho'"),
        (experiment(figures={"overview": {}}), "two figures are named 'overview'"),
        ({"thresholds": ["p=2"]}, "thresholds.0: a threshold is p= or q="),
        (experiment(figures={"a": {"threshold": "p=2"}}), "figures.a.threshold: .*between 0 and 1"),
        (tiny_grid(outlier="2,5"), r"grid.outlier: 2,5 is ambiguous: write 2.5, or the list \[2, 5\]"),
        (tiny_grid(recipe="spatial"), "unknown recipe 'spatial'"),
        ({"background": ["noise", "synthetic"]}, "several go in an experiment's `grid`"),
        ({"background": {"path": __file__, "sample_in": "rows"}}, "Did you mean 'samples_in'"),
        ({"methods": [{"name": "a", "python": "nowhere.py:fit"}]}, "methods.0.python: .*does not exist"),
        ({"methods": [{"name": "SVA", "python": EXAMPLE}]}, "'SVA' is a built-in method"),
        ({"methods": [{"name": "a", "r": EXAMPLE}]}, "must be an R script"),
        ({"methods": [{"name": "a", "python": EXAMPLE + ":fitt"}]}, "defines no function fitt"),
        ({"metrics": {"fpr": EXAMPLE}}, "already have a column 'fpr'"),
        ({"recipes": {"Local": EXAMPLE}}, "'local' is a built-in recipe"),
        (experiment(figures={"a": {"methods": ["peer"]}}), "none of these is run"),
    ],
)
def test_a_fault_is_named_with_what_is_allowed(edit, message):
    with pytest.raises(InputError, match=message):
        plan(TINY, edit)


def test_k_is_checked_against_a_real_backgrounds_size(tmp_path):
    rows = ["gene\t" + "\t".join("abcdefgh")]
    rows += [
        f"g{gene}\t" + "\t".join(str((gene * sample**2) % 37 / 7 - 1) for sample in range(1, 9))
        for gene in range(1, 31)
    ]
    (tmp_path / "y.tsv").write_text("\n".join(rows))
    with pytest.raises(InputError, match="k = 7 is too large for 8 samples"):
        plan(TINY, {"background": str(tmp_path / "y.tsv")}, tiny_grid(k=7))


def test_values_typed_as_text_or_in_another_order_plan_the_same_fits():
    typed = {"run": "tiny", "samples": "30", "background": "Synthetic", "methods": "None, PCA,sva"}
    other = plan(TINY, typed, tiny_grid(k="2", sigma_u2="1e-1", rho2=["0.5", 0.0, 0]))
    assert other.of_kind("fit").keys() == plan(TINY).of_kind("fit").keys()


def test_every_built_in_experiment_has_logo():
    for grid in plan().grids:
        assert "logo" in {entry.name for entry in grid.methods}, grid.name


def test_the_papers_config_makes_few_jobs_that_fit_in_a_gigabyte():
    fits = plan(shipped("paper.yaml")).of_kind("fit").values()
    assert 500 < len(fits) < 3000
    # One takes about 7 minutes on a busy machine, and the limit is meant to be twice that and 5 more.
    assert min(job.resources.minutes for job in fits if job.spec.blocks[0].cell.experiment == "small") >= 19
    at_its_size = [job for job in fits if job.spec.blocks[-1].cell.scenario["samples"] <= 375]
    assert max(job.resources.mem_mb for job in at_its_size) <= 1000


def test_requests_follow_the_size_and_the_methods():
    def resources(**edit):
        return next(
            iter(plan(TINY, {"samples": 375, "genes": 13120, "replicates": 25}, edit).of_kind("fit").values())
        ).resources

    assert resources(methods=["pca", "peer", "ice"]).minutes > resources(methods=["pca"]).minutes
    assert resources(methods=["pca", "peer", "ice"]).mem_mb > resources(methods=["pca"]).mem_mb
    assert resources(genes=131200).mem_mb > 3 * resources().mem_mb
