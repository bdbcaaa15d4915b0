import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pandas as pd
import pytest
import requests

from ccbench.benchmark.jobs import public
from ccbench.benchmark.real import download
from ccbench.benchmark.real.conversions import CONVERSIONS
from ccbench.benchmark.real.sources import SOURCES
from ccbench.benchmark.specs.real import PublicSpec
from ccbench.errors import InputError

YEAST = ["Snf2_countdata.tar.gz", "WT_countdata.tar.gz", "exclude.lst"]
QUICK = "methyl27k_hnscc"


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.paths.append(self.path)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serve a folder as the mirror, for downloads into an empty one. Returns the paths that are asked for."""
    servers = []

    def start(folder):
        server = HTTPServer(("127.0.0.1", 0), partial(Files, directory=folder))
        server.paths = []
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CCBENCH_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        return server.paths

    monkeypatch.setenv("CCBENCH_DATA", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    "name", [name if name == QUICK else pytest.param(name, marks=pytest.mark.slow) for name in SOURCES]
)
def test_a_download_converts_to_the_prepared_set_and_its_truth(name, shared_dir, serve, tmp_path):
    serve(shared_dir / "data/raw")
    public.run(PublicSpec(name, tmp_path / name), None)
    for path in (tmp_path / name).iterdir():
        ours, prepared = pd.read_table(path, index_col=0), shared_dir / "data" / name / path.name
        if not prepared.exists():
            assert ours.columns.empty
            continue
        expected = pd.read_table(prepared, index_col=0)
        if path.suffix != ".gz":
            assert ("truth" in ours) == ("truth" in expected)
            expected = expected[ours.columns]
        pd.testing.assert_frame_equal(ours, expected, check_exact=True, check_dtype=False)
        if path.name == "expression.tsv.gz":
            assert ours.shape[::-1] == SOURCES[name].shape


def test_addresses_and_checksums_are_the_recorded_ones(shared_dir):
    recorded = pd.read_table(shared_dir / "data/SOURCES.tsv")[["set", "url", "sha256"]]
    ours = {(name, s.address(file), sha) for name, s in SOURCES.items() for file, sha in s.checksums.items()}
    assert ours <= set(recorded.itertuples(index=False, name=None))
    assert CONVERSIONS.keys() == SOURCES.keys()


def test_files_are_fetched_once_and_a_damaged_one_again(shared_dir, serve):
    asked = serve(shared_dir / "data/raw")
    [folder] = download.fetch_sets(["yeast_snf2"])
    (folder / "exclude.lst").write_text("cut short")
    download.fetch_sets(["yeast_snf2"])
    assert sorted(Path(path).name for path in asked) == [*YEAST, "exclude.lst"]
    assert (folder / "exclude.lst").read_bytes() == (
        shared_dir / "data/raw/yeast_snf2/exclude.lst"
    ).read_bytes()


def test_a_folder_that_holds_the_files_is_only_read(shared_dir, serve, tmp_path, monkeypatch):
    asked = serve(tmp_path)
    monkeypatch.setenv("CCBENCH_DATA", str(shared_dir / "data/raw"))
    monkeypatch.setattr(download, "replacing", None)  # permissions would not stop a test run as root
    assert download.fetch_sets(["yeast_snf2"]) == [shared_dir / "data/raw/yeast_snf2"]
    assert asked == []


def test_a_file_with_the_wrong_checksum_is_not_kept(serve, tmp_path):
    (tmp_path / QUICK).mkdir()
    (tmp_path / QUICK / "HNSCC.RData").write_text("<html>Sign in to use this network</html>")
    serve(tmp_path)
    with pytest.raises(InputError, match="wrong checksum"):
        download.fetch_sets([QUICK])
    assert list((tmp_path / "downloads" / QUICK).iterdir()) == []


def test_with_no_network_the_error_names_each_file_its_address_and_its_place(tmp_path, monkeypatch):
    def offline(*_, **__):
        try:
            raise socket.gaierror("Name or service not known")
        except OSError as error:
            raise requests.ConnectionError("many layers of detail") from error

    monkeypatch.setattr(requests.Session, "send", offline)
    monkeypatch.setenv("CCBENCH_DATA", str(tmp_path))
    monkeypatch.delenv("CCBENCH_MIRROR", raising=False)
    with pytest.raises(InputError, match="Name or service not known") as raised:
        download.fetch_sets(["yeast_snf2"])
    for file in SOURCES["yeast_snf2"].checksums:
        assert SOURCES["yeast_snf2"].address(file) in str(raised.value)
        assert f"save it yourself as {tmp_path / 'yeast_snf2' / Path(file).name}" in str(raised.value)
