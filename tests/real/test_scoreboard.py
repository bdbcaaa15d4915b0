import numpy as np
import pandas as pd
import pytest
from scipy import stats
from workflow_runs import Project, plan

import ccbench
from ccbench.benchmark.jobs import scoreboard, task
from ccbench.benchmark.real import scores
from ccbench.benchmark.real.draws import Draws
from ccbench.benchmark.real.marks import read_marks
from ccbench.benchmark.real.tasks import PUBLIC_TASKS
from ccbench.errors import InputError

SIX_EACH = [{"samples": 6, "where": {"group": level}} for level in ("case", "control")]
# Five responding genes pass for null and five are not scored, so every count differs from the others.
TRUTH = pd.Series([1] * 5 + [0] * 5 + [np.nan] * 5 + [1] * 2 + [0] * 283, [f"g{i}" for i in range(300)])


@pytest.fixture
def mine(files, tmp_path):
    """A user's task, whose table of genes is in another order than its matrix."""
    genes = pd.DataFrame({"de": TRUTH, "stable": np.arange(300) >= 200})[::-1]
    genes.to_csv(tmp_path / "genes.csv", index_label="id")
    paths = {"matrix": files[0], "samples": files[1], "genes": str(tmp_path / "genes.csv")}
    return {"name": "mine", "test": "group", "truth": "de"} | paths


@pytest.fixture
def planned(tmp_path):
    def make(*tasks, methods=("none",), draws=3):
        real = {"tasks": list(tasks), "draws": draws}
        return plan({"run": "real", "outdir": str(tmp_path / "out"), "methods": list(methods), "real": real})

    return make


def board(jobs):
    for job in jobs.of_kind("task").values():
        task.run(job.spec, jobs.layout)
    scoreboard.run(jobs.job("scoreboard", "scoreboard").spec, jobs.layout)
    return pd.read_table(jobs.layout.outdir / "scoreboard.tsv", index_col="method")


def by_hand(result):
    called, p = result.table["q"] < 0.05, result.table["p"]
    wins = stats.mannwhitneyu(p[TRUTH == 0], p[TRUTH == 1]).statistic
    return [
        called[TRUTH == 1].sum(),
        called[TRUTH == 0].sum(),
        wins / 7 / 288,
        called.sum(),
        int(called.any()),
    ]


def test_each_row_is_what_associate_gives_with_the_batch_hidden(data, mine, planned):
    matrix, sheet = data
    entry = mine | {"batch": "batch", "adjust": "age", "control_column": "stable"}
    table = board(planned(entry, methods=["oracle", "none", {"name": "pca", "k": 1}, "ruv2", "logo-auto"]))
    assert list(table.reset_index().columns[1:5]) == ["task", "true_calls", "false_calls", "auc"]
    asked = {
        "none": {"method": "none"},
        "pca": {"method": "pca", "k": 1},
        "ruv2": {"method": "ruv2", "controls": TRUTH.index[200:]},
        "logo-auto": {},
        "known-batch": {"method": "none", "adjust": ["age", "batch"], "categorical": "batch"},
    }
    assert list(table.index) == list(asked)
    for name, options in asked.items():
        shown = sheet if name == "known-batch" else sheet[["group", "age"]]
        result = ccbench.associate(matrix, shown, **{"test": "group", "adjust": "age"} | options)
        row = table.loc[name, ["true_calls", "false_calls", "auc", "calls", "any_call"]]
        assert row.tolist() == pytest.approx(by_hand(result)), name
    assert table.loc["logo-auto", ["true_calls", "total_leads"]].tolist() == [5, 0]
    assert table["total_leads"].count() == 1


def test_means_and_errors_are_over_the_draws(data, mine, planned):
    jobs = planned(mine | {"draw": SIX_EACH}, draws=4)
    [(_, row)] = board(jobs).iterrows()
    draws = Draws(jobs.job("task", "mine").spec.task)
    sheets = [draws.samples(draw) for draw in range(4)]
    assert len({tuple(sheet.index) for sheet in sheets}) == 4
    assert all(sheet["group"].value_counts().tolist() == [6, 6] for sheet in sheets)
    each = np.array(
        [by_hand(ccbench.associate(data[0], s[["group"]], test="group", method="none")) for s in sheets]
    )
    names = ["true_calls", "false_calls", "auc", "calls", "any_call"]
    assert row[names].tolist() == pytest.approx(each.mean(axis=0))
    assert row[[f"{name}_se" for name in names]].tolist() == pytest.approx(stats.sem(each))
    assert row["median_false_calls"] == np.median(each[:, 1])


def test_no_method_is_shown_a_column_outside_the_design(mine, planned):
    entry = mine | {"batch": "Batch", "categorical": "batch", "formula": "~ group + log(age)"}
    draws = Draws(planned(entry).job("task", "mine").spec.task)
    hidden, told = draws.prepared(0), draws.prepared(0, with_batch=True)
    assert (list(hidden.samples), hidden.study.design.processing) == (["group", "age"], {})
    assert (hidden.study.covariates.shape[1], told.study.covariates.shape[1]) == (1, 4)


def test_a_mock_task_labels_disjoint_groups_and_every_gene_is_null(files, planned):
    entry = {"name": "a", "matrix": files[0], "samples": files[1], "mock": True, "exclude": "s-0"}
    entry |= {"where": {"group": "CASE", "stage": ["I", "II"]}, "draw": [{"samples": 5}, {"samples": 6}]}
    draws = Draws(planned(entry).job("task", "a").spec.task)
    first, second = (draws.prepared(draw).samples for draw in (0, 1))
    assert set(first.index) == {f"s-{i}" for i in range(2, 24, 2)}
    assert first.iloc[:, 0].value_counts().tolist() == [6, 5]
    assert not first.equals(second)
    assert draws.truth.tolist() == [0] * 300


def test_a_method_that_cannot_run_is_a_row_with_its_reason(mine, planned):
    table = board(planned(mine | {"draw": SIX_EACH}, methods=["voom", "none"]))
    assert table[["draws", "failed"]].to_numpy().tolist() == [[0, 3], [3, 0]]
    assert table["error"].dropna().to_dict() == {"voom": "voom needs raw counts"}
    assert np.isnan(table.loc["voom", "true_calls"])


def test_only_what_an_edit_touches_is_fitted_again(data, files, mine, planned, monkeypatch):
    fitted, run = [], scores.run
    monkeypatch.setattr(scores, "run", lambda *given: fitted.append(given[1].method) or run(*given))

    def refitted(**settings):
        fitted.clear()
        board(planned(mine | {"draw": SIX_EACH}, **settings))
        return sorted(fitted)

    assert refitted(draws=2) == ["none"] * 2
    assert refitted(draws=2, methods=["pca", {"name": "none", "label": "plain"}]) == ["pca"] * 2
    assert refitted(draws=3, methods=["pca", "none"]) == ["none", "pca"]
    (data[0] + 1).to_csv(files[0], sep="\t")
    assert refitted(draws=1) == ["none"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"truth": "dee"}, "genes.csv: unknown column 'dee'"),
        ({"where": {"stage": "IV"}}, "unknown value of stage 'IV'"),
        (
            {"draw": [{"samples": 19, "where": {"group": "case"}}, {"samples": 3}]},
            "needs 19 samples, and 18 suit",
        ),
        ({"batch": "age", "adjust": "age"}, "cannot be the hidden `batch`"),
        ({"test": "stage", "contrast": ["II,I", "III,I"]}, "one contrast"),
        ({"genes": None}, "a task needs genes"),
        ({"adjsut": "age"}, "Did you mean 'adjust'"),
        ({"transform": "cube"}, "unknown transform"),
        ({"mock": True}, "a mock task"),
    ],
)
def test_a_task_that_makes_no_sense_is_refused(mine, planned, edit, message):
    with pytest.raises(InputError, match=message):
        board(planned(mine | edit))


def test_truths_are_read_as_people_write_them(tmp_path):
    path, genes = tmp_path / "genes.csv", pd.Index(list("abcdefa"))
    path.write_text("Truth;gene\nFALSE;b\n1,0;a\nNA;c\nyes;d\n;e\n1E+00;d\n")
    np.testing.assert_array_equal(read_marks(path, "truth", genes), [1, 0, np.nan, 1, np.nan, np.nan, 1])
    for rows, message in (("a,10", "is '10' for a"), ("a,1\na,0", "both 1 and 0"), ("x,1", "no column of")):
        path.write_text(f"gene,truth\n{rows}\n")
        with pytest.raises(InputError, match=message):
            read_marks(path, "truth", genes)


def test_only_a_run_that_names_it_has_the_scoreboard(mine, planned):
    assert not {"task", "public"} & {job.kind for job in plan().all()}
    assert list(planned("all", mine).of_kind("task")) == [*PUBLIC_TASKS, "mine"]
    assert list(planned("mock-3", "mock-6").of_kind("public")) == ["yeast_snf2"]


@pytest.mark.parametrize(
    ("name", "columns", "sizes"),
    [
        ("sex-by-lab", ["study", "sex"], [5, 20, 20, 5]),
        ("knock-out-3", ["half", "bad_replicate", "mutant"], [3, 3]),
    ],
)
def test_public_draws_have_the_stated_make_up(name, columns, sizes, shared_dir, planned):
    folder = shared_dir / "data" / PUBLIC_TASKS[name]["data"]
    files = {"matrix": "expression.tsv.gz", "samples": "samples.tsv", "genes": "genes.tsv"}
    entry = {"name": name} | PUBLIC_TASKS[name] | {key: str(folder / file) for key, file in files.items()}
    draws = Draws(planned(entry).job("task", name).spec.task)
    sheets = [draws.samples(draw) for draw in range(30)]
    assert all(sheet.groupby(columns).size().tolist() == sizes for sheet in sheets)
    assert not {"NA12892", "WT_rep01", "WT_rep22"} & {sample for sheet in sheets for sample in sheet.index}


@pytest.mark.slow
def test_the_workflow_scores_a_public_task_and_a_plug_in(shared_dir, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nfrom ccbench.study import Factors\n\n"
        "def fit(study, k):\n    return Factors(np.empty((study.n_samples, 0)))\n"
    )
    methods = ["none", {"name": "mine", "python": "mine.py:fit"}]
    project = Project(tmp_path).edit(run="real", methods=methods, real={"tasks": "sex-by-month"})
    project.environment |= {"CCBENCH_DATA": str(shared_dir / "data/raw"), "CCBENCH_MIRROR": "unused"}
    project.run()
    table = pd.read_table(project.results / "scoreboard.tsv", index_col="method")
    assert list(table.index) == ["none", "mine", "known-batch"]
    assert table.loc[["none", "mine"], ["true_calls", "false_calls"]].to_numpy().tolist() == [[8, 7]] * 2
    assert table.loc["known-batch", "false_calls"] < 3
