import pytest

import ccbench
from ccbench.cli import main
from ccbench.io import limits


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step\n", {"job/memory.max": "1000\n", "job/step/memory.max": "max\n"}),
        ("0::/\n", {"memory.max": "1000\n"}),
        ("3:cpu:/\n4:memory:/docker/a\n", {"memory/memory.limit_in_bytes": "1000\n"}),
    ],
)
def test_a_control_groups_limit_is_found(tmp_path, membership, files):
    for name, content in {"cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert limits._group_limits(tmp_path / "cgroup", tmp_path) == [1000]


@pytest.mark.parametrize("given", [{"MEM_PER_NODE": "60"}, {"MEM_PER_CPU": "20", "CPUS_ON_NODE": "3"}])
def test_slurms_limit_is_respected(monkeypatch, given):
    for name, value in ({"MEM_PER_NODE": "0"} | given).items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert limits.available_memory() == 60 * 2**20


def test_running_out_is_one_line(monkeypatch, tmp_path, capsys):
    def run_out(**_):
        raise MemoryError

    monkeypatch.setattr(ccbench, "associate", run_out, raising=False)
    assert main(["associate", "m.tsv", "s.csv", "--test", "x", "--out", str(tmp_path)]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "out of memory" in line
