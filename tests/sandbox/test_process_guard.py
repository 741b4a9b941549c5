"""The process guard by itself: plain Python runs after `confine`, with no RestrictedPython."""

import json
import socket
import subprocess
import sys

import psutil
import pytest
from fakes import program

from seewhy.execution.sandbox.process import child_command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the kernel guards are Linux's")


def attempt(action, *, confined):
    code = "import os, socket; from seewhy.execution.sandbox.confine import confine\n" + "confine()\n" * confined
    code += f"try:\n    {action}\n    print('allowed')\nexcept (OSError, MemoryError):\n    print('denied')"
    return subprocess.run(child_command(code), capture_output=True, text=True, timeout=30).stdout.split()[-1]


@pytest.mark.parametrize(
    "action",
    [
        "open({secret!r}).read()",
        "open({secret!r} + '.new', 'w')",
        "os.listdir(os.path.dirname({secret!r}))",
        "os.unlink({secret!r})",
        "socket.socket().connect(('127.0.0.1', {port}))",
        "os.fork() or os._exit(0)",
        "os.kill(os.getppid(), 0)",
        "bytearray(700 << 20)",
    ],
)
def test_the_kernel_denies_what_an_unconfined_process_may_do(tmp_path, action):
    secret = tmp_path / "secret"
    secret.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        action = action.format(secret=str(secret), port=listener.getsockname()[1])
        assert attempt(action, confined=True) == "denied"
        assert attempt(action, confined=False) == "allowed"


def children():
    return [child for child in psutil.Process().children() if "sandbox.child" in " ".join(child.cmdline())]


def test_the_child_inherits_no_environment_or_descriptors(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    run(program("return 1"))
    [child] = children()
    assert "secret" not in json.dumps(child.environ())
    assert not child.open_files()


def test_a_child_killed_mid_program_is_an_error_and_is_replaced(run, engine, models, monkeypatch):
    monkeypatch.setattr(models, "reply", lambda *_: [child.kill() for child in children()] and ("late", 1.0))
    assert "ended unexpectedly" in run(program("return scene.simple_query()")).error["message"]
    assert run(program("return 5")).answer == "5"
    engine.close()
    assert not children()
