import json
import os
import re
import stat
import time
from pathlib import Path

import psutil
import pytest

from seewhy.worker.address import worker_folder

QUESTION = "How many cups are there?"


def worker_process(seewhy):
    return psutil.Process(int(re.search(r"\d+", seewhy("worker").stdout)[0]))


def is_gone(process):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.fixture
def ask(seewhy, samples):
    return lambda *flags: seewhy.json("ask", samples / "coffee.jpg", QUESTION, *flags)


def test_the_answer_is_the_same_without_the_worker(ask):
    ours, alone = ask("--no-cache"), ask("--no-cache", "--no-worker")
    assert [ours[key] for key in ("answer", "confidence", "program")] == [
        alone[key] for key in ("answer", "confidence", "program")
    ]


def test_it_listens_only_on_a_private_socket(seewhy, ask, shared_home):
    ask()
    assert not worker_process(seewhy).net_connections("inet")
    sockets = [file for file in worker_folder(Path(shared_home)).iterdir() if file.is_socket()]
    assert {stat.S_IMODE(file.stat().st_mode) for file in sockets} == {0o600}


def test_eight_commands_at_once_share_one_new_worker(seewhy, samples):
    seewhy("worker", "stop")
    commands = [
        seewhy.start("ask", samples / "shapes.png", f"Are there exactly {count} circles?", "--json")
        for count in range(1, 9)
    ]
    results = [json.loads(command.communicate(timeout=300)[0]) for command in commands]
    assert [result["answer"] for result in results] == ["no", "no", "yes"] + ["no"] * 5
    assert len({result["run"] for result in results}) == 8


@pytest.mark.parametrize("victim", ["worker", "client"])
def test_a_kill_mid_question_is_survived(seewhy, samples, ask, victim):
    ask()
    worker = worker_process(seewhy)
    sandboxes, busy = worker.children(), worker.cpu_times().user
    client = seewhy.start("ask", samples / "cat.jpg", "What animal is this?", "--no-cache")
    while worker.cpu_times().user < busy + 0.1 and client.poll() is None:
        time.sleep(0.005)
    (worker if victim == "worker" else client).kill()
    output = client.communicate(timeout=300)[0]
    assert ask()["answer"] == "1"
    if victim == "worker":
        assert output == "cat\n"
        assert all(map(is_gone, sandboxes))
    else:
        assert worker_process(seewhy) == worker


def test_changed_settings_get_another_which_leaves_when_idle(seewhy, ask):
    ask()
    old = worker_process(seewhy)
    seewhy("color", "#f00", env=os.environ | {"SEEWHY_WORKER_IDLE_SECONDS": "3"})
    new = worker_process(seewhy)
    assert new != old
    assert is_gone(new)
    assert worker_process(seewhy) == old
