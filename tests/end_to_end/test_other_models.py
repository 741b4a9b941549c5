import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from seewhy import Settings
from seewhy.models.choices import Choices
from seewhy.models.registry import defaults_for
from seewhy.models.roles import VLM
from seewhy.planning.plan import PLANNER


def files_of(seewhy, samples, role):
    seewhy("ask", samples / "cat.jpg", "What animal is this?")
    return Choices(Settings.load().home).read("files")[defaults_for(role)[0]]["path"]


@pytest.fixture
def served(seewhy, samples, monkeypatch):
    """`transformers serve` on loopback, with the default VLM's files."""
    model = files_of(seewhy, samples, VLM)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        for _ in range(600):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        yield f"openai:{model}"
        server.kill()


def test_a_real_endpoint_as_the_vlm(seewhy, samples, served):
    result = seewhy.json("ask", samples / "cat.jpg", "What animal is this?", "--vlm", served, "--no-worker")
    assert ("cat" in result["answer"], result["models"]["vlm"], result["details"]["calibrated"]) == (
        True,
        served,
        False,
    )


def test_a_transformers_folder_as_the_planner(seewhy, samples):
    folder = files_of(seewhy, samples, PLANNER)
    result = seewhy.json("ask", samples / "coffee.jpg", "How many cups are there?", "--llm", folder, "--no-worker")
    assert (result["answer"], result["models"]["llm"]) == ("1", folder)
