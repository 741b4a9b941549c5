"""Real workers, on the one task that needs no model."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from seewhy import Request, Settings
from seewhy.store.runs import RunStore
from seewhy.worker import residents as module
from seewhy.worker.address import worker_folder
from seewhy.worker.client import Session
from seewhy.worker.forgetting import forget_everything
from seewhy.worker.residents import HAS_WORKERS, Resident, residents, should_make_way, stop_workers

pytestmark = pytest.mark.skipif(not HAS_WORKERS, reason="there are no workers on this system")
RED = Request("quokka", task="color", options={"color": "#f00", "box": None, "against": [], "hear": None})
SOLE_WORKER = """
import fcntl, json, os, socket
lock = open("lock", "a+")
fcntl.flock(lock, fcntl.LOCK_EX)
print(os.getpid(), file=lock, flush=True)
listener = socket.create_server("socket", family=socket.AF_UNIX)
print(flush=True)
while json.loads(listener.accept()[0].makefile().readline())["identity"] == "version 0.3":
    pass
"""


@pytest.fixture
def settings():
    settings = Settings.load()
    yield settings
    stop_workers(settings.home)


def ask(settings):
    """Returns the process id of the worker that answered."""
    with Session(settings) as session:
        assert session.perform(RED).answer == "red"
    return residents(settings.home)[0].pid


def pids(settings):
    return [resident.pid for resident in residents(settings.home)]


def test_commands_with_different_settings_keep_a_worker_each_and_a_third_displaces_the_oldest(settings):
    on_cpu = replace(settings, device="cpu")
    first, second = ask(settings), ask(on_cpu)
    assert [ask(each) for each in (settings, on_cpu) * 3] == [first, second] * 3
    status = subprocess.check_output([Path(sys.executable).with_name("seewhy"), "worker"], text=True)
    assert status == f"running as process {second}\nrunning as process {first}\n"
    third, deadline = ask(replace(settings, cache_mb=9)), time.monotonic() + 20
    while first in pids(settings) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert pids(settings)[0] == third
    assert first not in pids(settings)
    assert stop_workers(settings.home)
    assert not list(worker_folder(settings.home).iterdir())


@pytest.mark.parametrize(
    ("place", "idle_seconds", "has_new_code", "leaves"),
    [(0, 500, True, False), (1, 30, False, False), (1, 61, False, True), (1, 4, True, True), (2, 1, True, False)],
)
def test_who_makes_way(monkeypatch, tmp_path, place, idle_seconds, has_new_code, leaves):
    def fingerprint():
        return False

    fingerprint.__wrapped__ = lambda: has_new_code
    monkeypatch.setattr(module, "fingerprint", fingerprint)
    monkeypatch.setattr(module, "_SCARCE_MEMORY_BYTES", 0)
    monkeypatch.setattr(module, "residents", lambda _: [Resident(0, 0)] * place + [Resident(os.getpid(), 0)])
    assert should_make_way(tmp_path, idle_seconds) == leaves


@pytest.mark.parametrize("end", [ask, lambda settings: stop_workers(settings.home)], ids=["replaced", "stopped"])
def test_a_worker_of_version_0_3_is_listed_and_ended(settings, end):
    command = [sys.executable, "-c", SOLE_WORKER]
    with subprocess.Popen(command, cwd=worker_folder(settings.home), stdout=subprocess.PIPE) as old:
        try:
            old.stdout.readline()
            assert pids(settings) == [old.pid]
            end(settings)
            old.wait(10)
        finally:
            old.kill()


def test_clearing_ends_the_workers_and_removes_their_logs(settings):
    ask(settings)
    for name in ("log", "crashed.log"):
        (worker_folder(settings.home) / name).write_text("quokka")
    assert forget_everything(RunStore(settings.home, 1)).runs == 1
    assert not residents(settings.home)
    assert not [file for file in settings.home.rglob("*") if file.is_file() and b"quokka" in file.read_bytes()]


def test_with_the_history_off_a_worker_keeps_no_log_cache_or_runs(settings):
    ask(replace(settings, history=False))
    assert not [*settings.home.glob("*.db*"), *worker_folder(settings.home).glob("*log")]
