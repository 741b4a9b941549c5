"""The installed command, asking an endpoint on loopback that is killed while it answers."""

import contextlib
import json
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from seewhy import Settings
from seewhy.worker.client import running_worker

SERVER = """
import json, os, signal, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"choices": [{"message": {"content": "rain"}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:9])
        if sys.argv[2].encode() in request:
            os.kill(os.getpid(), signal.SIGKILL)
        self.wfile.write(body[9:])

server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print(server.server_port, flush=True)
server.serve_forever()
"""


@contextlib.contextmanager
def endpoint(port=0, dies_at="no question"):
    with subprocess.Popen([sys.executable, "-c", SERVER, str(port), dies_at], stdout=subprocess.PIPE) as server:
        try:
            yield int(server.stdout.readline())
        finally:
            server.kill()


def command(*arguments, status=0):
    installed = Path(sys.executable).with_name("seewhy")
    done = subprocess.run([installed, *arguments], capture_output=True, text=True, timeout=60)
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def worker_and_children():
    pid = running_worker(Settings.load())
    return [psutil.Process(pid), *psutil.Process(pid).children()] if pid else []


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("worker", ["0", "1"])
def test_only_the_failed_rows_are_asked_again(photo, tmp_path, monkeypatch, request, worker):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEEWHY_WORKER", worker)
    monkeypatch.setenv("SEEWHY_VLM", "openai:seer")
    request.addfinalizer(lambda: command("worker", "stop"))
    Path("q.csv").write_text("image,question\nphoto.png,Why?\nphoto.png,Why ever?\n")
    batch = ["batch", "q.csv", "-o", "out.jsonl", "--mode", "vlm"]
    with endpoint(dies_at="Why ever?") as port:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        assert "row 2: openai:seer cannot be reached" in command(*batch, status=1).stderr
    with endpoint(port, dies_at="Why not?"):
        assert "cannot be reached" in command("ask", photo, "Why not?", "--mode", "vlm", status=1).stderr
    with endpoint(port):
        command(*batch)
    results = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [(result["run"], result["answer"]) for result in results] == [(1, "rain"), (4, "rain")]
    assert len(command("history", "--json", "--all").stdout.splitlines()) == 4
    processes = worker_and_children()
    assert bool(processes) == (worker == "1")
    command("worker", "stop")
    assert all(map(has_ended, processes))


def test_a_question_abandoned_on_a_stalled_endpoint_does_not_hold_up_the_next(photo, monkeypatch, request):
    monkeypatch.setenv("SEEWHY_WORKER", "1")
    monkeypatch.setenv("SEEWHY_VLM", "openai:seer")
    request.addfinalizer(lambda: command("worker", "stop"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        silent.settimeout(60)
        asking = [Path(sys.executable).with_name("seewhy"), "ask", photo, "Why?", "--mode", "vlm"]
        with subprocess.Popen(asking) as client, silent.accept()[0]:
            client.kill()
            Path(photo).with_suffix(".py").write_text("def execute_command(image):\n    return 7\n")
            assert command("run", Path(photo).with_suffix(".py"), photo).stdout == "7\n"
