import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ccbench.errors import InputError

pytestmark = pytest.mark.slow

POPULATIONS = ["CEU", "FIN", "GBR", "TSI", "YRI"] * 6
RUNS = [f"HG{person:05}.1.M_111124_6" for person in range(30)]
RPKM = pd.DataFrame(
    np.random.default_rng(0).lognormal(3, size=(130, 31)), columns=[*RUNS, "HG00000.2.M_120208_1"]
)
RPKM.iloc[100:] /= 1000  # not expressed


class Archive(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/sheet":
            rows = [f"{run[:7]}\t{code}\t{run}\n" for run, code in zip(RUNS, POPULATIONS, strict=True)]
            body = ("Source Name\tCharacteristics[population]\tAssay Name\n" + "".join(rows * 2)).encode()
        else:
            annotation = pd.DataFrame({"TargetID": RPKM.index, "Gene_Symbol": "ENSG", "Chr": "X", "Coord": 5})
            body = gzip.compress(annotation.join(RPKM).to_csv(sep="\t", index=False).encode())
        fault = self.server.fault if self.path != "/sheet" else None
        self.send_response(404 if fault == "missing" else 200)
        if fault != "unannounced cut":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def archive(project, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Archive) as server:
        server.requests, server.fault = [], None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        project.edit(
            background="geuvadis",
            geuvadis={"matrix_url": f"{address}/matrix", "samples_url": f"{address}/sheet"},
        )
        yield server
        server.shutdown()


def test_europeans_and_expressed_genes_are_kept_and_downloaded_once(project, archive):
    metrics = project.metrics()
    assert (set(metrics["samples"]), set(metrics["genes"])) == ({24}, {100})
    [background] = project.results.glob("work/backgrounds/*.npy")
    european = RPKM.loc[:99, [run for run, code in zip(RUNS, POPULATIONS, strict=True) if code != "YRI"]]
    np.testing.assert_array_equal(stats.rankdata(np.load(background), axis=0), european.T.rank())
    project.edit(outdir="another").metrics()
    assert sorted(archive.requests) == ["/matrix", "/sheet"]


@pytest.mark.parametrize("fault", ["cut", "unannounced cut", "missing"])
def test_a_broken_transfer_leaves_nothing_and_the_next_run_recovers(project, archive, fault):
    archive.fault = fault
    with pytest.raises(InputError, match="could not download"):
        project.metrics()
    assert not list(project.folder.glob("resources/geuvadis/*GD660*"))
    archive.fault = None
    assert project.metrics()["error"].isna().all()
