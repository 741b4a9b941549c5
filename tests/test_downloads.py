"""Downloads, against a small hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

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
    print(error.kind, error)
"""


@pytest.fixture
def hub():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            listing = {
                "id": "tiny/model",
                "sha": COMMIT,
                "siblings": [{"rfilename": name, "size": len(data)} for name, data in FILES.items()],
            }
            body = (
                json.dumps(listing).encode() if self.path.startswith("/api/") else FILES[self.path.rpartition("/")[2]]
            )
            self.send_response(200)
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
    server.cut_at = None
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
