import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ccbench import InputError
from ccbench.io.outputs import matrix_tsv_gz, tsv, write_outputs


def test_text_stays_text_and_numbers_keep_their_digits():
    genes = ["=1+1", "@SUM(A1)", "-2+cmd", "---", "-5", 'a"b\tc']
    p = [1e-300, -1 / 3, np.nan, 1, 0, 2]
    back = pd.read_csv(io.BytesIO(tsv(pd.DataFrame({"gene": genes, "=p": p}))), sep="\t")
    assert list(back["gene"]) == ["'=1+1", "'@SUM(A1)", "'-2+cmd", *genes[3:]]
    np.testing.assert_array_equal(back["'=p"], p)


def test_a_rerun_removes_its_own_stale_files_only(tmp_path):
    (tmp_path / "stability.tsv").write_text("the user's")
    write_outputs(tmp_path, "associate", {"results.tsv": b"1", "factors.tsv": b"1"}, {}, [])
    write_outputs(tmp_path, "associate", {"results.tsv": b"2"}, {}, [])
    assert {path.name for path in tmp_path.iterdir()} == {"results.tsv", "run.json", "stability.tsv"}


def test_inputs_and_other_commands_results_are_safe(tmp_path):
    write_outputs(tmp_path, "associate", {"results.tsv": b"1", "report.html": b"1"}, {}, [])
    with pytest.raises(InputError, match="results of `ccbench associate`"):
        write_outputs(tmp_path, "audit", {"report.html": b"2"}, {}, [])
    with pytest.raises(InputError, match="is an input"):
        write_outputs(tmp_path, "associate", {"results.tsv": b"2"}, {}, [tmp_path / "." / "results.tsv"])
    assert (tmp_path / "report.html").read_bytes() == (tmp_path / "results.tsv").read_bytes() == b"1"


def test_a_failed_write_leaves_the_earlier_run_whole(tmp_path, monkeypatch):
    write_outputs(tmp_path, "associate", {"results.tsv": b"1", "report.html": b"1"}, {}, [])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    write_bytes = Path.write_bytes

    def run_out_of_space(path, content):
        if path.suffix == ".html":
            raise OSError("No space left on device")
        write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", run_out_of_space)
    with pytest.raises(OSError, match="No space"):
        write_outputs(tmp_path, "associate", {"results.tsv": b"2", "report.html": b"2"}, {"seed": 1}, [])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_only_what_the_command_wrote_is_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("the benchmark's")
    with pytest.raises(InputError, match=r"report\.html was not written by"):
        write_outputs(tmp_path, "associate", {"results.tsv": b"1", "report.html": b"1"}, {}, [])
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    write_outputs(tmp_path, "associate", {"results.tsv": b"1", "factors.tsv": b"1"}, {}, [])
    (tmp_path / "factors.tsv").write_text("edited")
    with pytest.raises(InputError, match="changed since"):
        write_outputs(tmp_path, "associate", {"results.tsv": b"2", "factors.tsv": b"2"}, {}, [])
    write_outputs(tmp_path, "associate", {"results.tsv": b"2"}, {}, [])
    assert (tmp_path / "factors.tsv").read_text() == "edited"


def test_results_recorded_without_digests_can_be_replaced(tmp_path):
    (tmp_path / "results.tsv").write_text("1")
    (tmp_path / "run.json").write_text('{"ccbench_command": "associate", "files": ["results.tsv"]}')
    write_outputs(tmp_path, "associate", {"results.tsv": b"2"}, {}, [])
    assert (tmp_path / "results.tsv").read_text() == "2"


def test_a_matrix_keeps_its_ids_and_digits():
    matrix = pd.DataFrame([[1 / 3, np.nan], [-1e-300, 2]], ["-g", "007"], ["-Dox1", "gene"])
    [header, *rows] = gzip.decompress(matrix_tsv_gz(matrix)).decode().splitlines()
    assert (header, rows) == ("gene\t-Dox1\tgene", [f"-g\t{1 / 3}\t", "007\t-1e-300\t2"])
