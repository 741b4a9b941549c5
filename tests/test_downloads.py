"""Downloads, against a small hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from seewhy.models.download import progress_bar

FILES = {"config.json": b"{}", "model.safetensors": bytes(range(256)) * 8000}
COMMIT = "a" * 40
FETCH = """
import resource, signal, sys
from seewhy.core.errors import SeewhyError
from seewhy.models.download import fetch
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
try:
    print((fetch("tiny/model", lambda progress: print(progress)).path / "model.safetensors").stat().st_size)
except SeewhyError as error:
    print(error.kind, error, type(error).__name__)
"""


@pytest.fixture
def hub():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            listing = {
                "id": "tiny/model",
                "sha": COMMIT,
                "siblings": [
                    {"rfilename": name, "size": None if name in server.unsized else len(data)}
                    for name, data in FILES.items()
                ],
            }
            body = (
                json.dumps(listing).encode() if self.path.startswith("/api/") else FILES[self.path.rpartition("/")[2]]
            )
            self.send_response(server.status)
            for header in {
                "Content-Length": len(body),
                "X-Repo-Commit": COMMIT,
                "ETag": hashlib.sha256(body).hexdigest(),
            }.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD()[: server.cut_at])

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.cut_at, server.status, server.unsized = None, 200, ()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def fetched(hub, tmp_path, room=1 << 30):
    variables = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }
    return subprocess.run(
        [sys.executable, "-B", "-c", FETCH, str(room)], env=os.environ | variables, capture_output=True, text=True
    ).stdout


def test_a_download_tells_its_size_and_progress(hub, tmp_path):
    said = fetched(hub, tmp_path)
    assert "Downloading tiny/model (2 MB)" in said
    assert "done=2048002, total=2048002" in said


def test_an_interrupted_download_is_named_and_recovers(hub, tmp_path):
    hub.cut_at = 1000
    assert "model cannot download tiny/model" in fetched(hub, tmp_path)
    hub.cut_at = None
    assert fetched(hub, tmp_path).endswith("2048000\n")


def test_a_full_disk_is_named_and_recovers(hub, tmp_path):
    assert "storage cannot save tiny/model" in fetched(hub, tmp_path, room=100_000)
    assert fetched(hub, tmp_path).endswith("2048000\n")


def test_our_own_download_is_found_offline_with_no_record_of_it(hub, tmp_path):
    fetched(hub, tmp_path)
    hub.shutdown()
    hub.server_close()
    assert fetched(hub, tmp_path) == "2048000\n"


@pytest.mark.parametrize(("status", "failure"), [(429, "Unreachable"), (503, "Unreachable"), (404, "Model")])
def test_a_hub_that_refuses_is_an_error_only_if_the_cache_lacks_the_model(hub, tmp_path, status, failure):
    hub.status = status
    assert fetched(hub, tmp_path).endswith(f"(HTTP {status}) {failure}Error\n")
    hub.status = 200
    fetched(hub, tmp_path)
    hub.status = status
    assert fetched(hub, tmp_path) == "2048000\n"


def test_a_cached_model_that_lacks_a_shard_is_not_used(hub, tmp_path):
    snapshot = tmp_path / "hub" / "models--tiny--model" / "snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    index = {"weight_map": {"a": "model-1.safetensors", "b": "model-2.safetensors"}}
    for name in ("config.json", "model.safetensors.index.json", "model-1.safetensors"):
        (snapshot / name).write_text(json.dumps(index))
    hub.status = 503
    assert "cannot download tiny/model" in fetched(hub, tmp_path)


def test_a_size_that_is_not_wholly_known_is_not_stated(hub, tmp_path):
    hub.unsized = ["model.safetensors"]
    *said, _ = fetched(hub, tmp_path).splitlines()
    assert "'Downloading tiny/model', note=True" in said[0]
    assert "(2 MB so far)" in said[-1]
    assert all("total=None" in line for line in said)


def test_xet_bytes_count_once_though_they_are_received_and_then_written():
    said, done = [], []
    bar = progress_bar("Downloading", 200, said.append)
    for _ in range(2):
        with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=0, tqdm_class=bar) as reporter:
            for received, written in [(30, 0), (50, 50), (80, 100)]:
                report = SimpleNamespace(
                    total_bytes=100,
                    total_bytes_completed=written,
                    total_transfer_bytes_completed=received,
                    total_bytes_completion_rate=1,
                    total_transfer_bytes_completion_rate=1,
                )
                reporter.update_progress(report)
                done.append(said[-1].done)
    assert done == [30, 50, 100, 130, 150, 200]
