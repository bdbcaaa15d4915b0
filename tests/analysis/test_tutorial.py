import re
import shlex
from pathlib import Path

import pytest

from ccbench.cli import main

STUDIES = (Path(__file__).parents[2] / "docs/tutorial.md").read_text().split("\n## ")[1:]
NUMBER = r"\d+(?:[,.]\d+)*"


def follow(section, capsys):
    """Run a section's commands. What it shows must be printed, with numbers that rounding alone may move."""
    blocks = re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)
    assert {language for language, _ in blocks} == {"sh", "text", "python"}
    for language, block in blocks:
        if language == "sh":
            for command in block.replace("\\\n", " ").splitlines():
                assert main(shlex.split(command)[1:]) == 0
        elif language == "python":
            exec(block, {})
        else:
            printed = " ".join(capsys.readouterr().out.split())
            for line in block.splitlines():
                pattern = f"({NUMBER})".join(map(re.escape, re.split(NUMBER, line)))
                found = re.search(rf"(?<!\w){pattern}", printed)
                assert found, line
                for shown, got in zip(re.findall(NUMBER, line), found.groups(), strict=True):
                    slack = 0 if "." in shown else 1
                    assert float(got.replace(",", "")) == pytest.approx(
                        float(shown.replace(",", "")), 0.005, slack
                    ), line


@pytest.mark.slow
def test_the_confounded_study(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow(STUDIES[0], capsys)


@pytest.mark.slow
def test_the_public_study(shared_dir, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CCBENCH_DATA", str(shared_dir / "data/raw"))
    follow(STUDIES[1], capsys)
    assert (tmp_path / "er_heatmap.png").exists() and (tmp_path / "er/corrected.tsv.gz").exists()
