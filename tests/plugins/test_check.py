from pathlib import Path

import pytest

from ccbench.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = "import numpy as np\nfrom ccbench.methods.fitting import fit as built_in\ndef fit(study, k):\n    "
PLAIN = "plain = built_in(study, 'none'); "


def test_the_python_example_passes(capsys):
    assert main(["methods", "--check", str(EXAMPLES / "residual_pca.py")]) == 0
    assert capsys.readouterr().out.endswith("residual_pca.py passes.\n")


@pytest.mark.parametrize(
    ("body", "status", "line"),
    [
        ("return {'factors': np.ones((3, 3))}", 1, "FAILED   gives a valid answer"),
        ("return {'p': np.random.default_rng().random(study.n_genes)}", 1, "FAILED   gives the same answer"),
        (PLAIN + "return {'p': np.sort(plain.p)}", 1, "FAILED   answers in the order"),
        (PLAIN + "return {'p': plain.p, 'effect': -plain.effect}", 0, "warning  finds a strong effect"),
        (PLAIN + "return {'p': plain.p, 'effect': plain.effect / plain.se}", 0, "warning  changes only"),
        (PLAIN + "return {'p': plain.p, 'statistic': plain.p}", 0, "warning  gives a p that follows"),
        ("return {'factors': np.random.normal(size=(study.n_samples, 2))}", 0, "warning  takes K = 0"),
    ],
)
def test_each_kind_of_mistake_is_named(write, capsys, body, status, line):
    assert main(["methods", "--check", write("Mine.py", HEAD + body)]) == status
    assert line in capsys.readouterr().out
