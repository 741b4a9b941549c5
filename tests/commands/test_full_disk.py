"""A limit on the size of files stands in for a full disk, and binds root too."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from seewhy import Result
from seewhy.store.runs import RunStore

resource = pytest.importorskip("resource")


@contextlib.contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_questions_are_answered_and_the_history_is_read(seewhy):
    seewhy("ask", "photo.png", "How many dogs?")
    with room_for(0):
        said = seewhy("ask", "photo.png", "Is there a dog?")
        assert (said.out, said.err.count("\n")) == ("yes\n", 1)
        assert "was not stored" in said.err
        assert "How many dogs?" in seewhy("history").out
        assert "2 found" in seewhy("show").out
        assert "cannot use the history" in seewhy("history", "--clear", status=1).err
    seewhy("ask", "photo.png", "Is there a dog?")
    assert [json.loads(line)["answer"] for line in seewhy("history", "--json").out.splitlines()] == ["yes", "2"]


def test_a_store_that_stays_open_recovers_and_keeps_corrections_in_force(tmp_path):
    store = RunStore(tmp_path, 10)
    store.keep_correction("Why?", "ask", 1, "kept")
    store.close()
    with room_for(0):
        assert store.correction_for("Why?", "ask", 1) == "kept"
    assert store.add(Result(), [], {}) == 1


def test_a_read_only_home_is_read_and_named(seewhy):
    seewhy("ask", "photo.png", "How many dogs?")
    Path("home").chmod(0o500)
    try:
        if os.access("home", os.W_OK):
            pytest.skip("permissions do not bind this user")
        assert "it is read-only" in seewhy("ask", "photo.png", "Is there a dog?").err
        assert "How many dogs?" in seewhy("history").out
    finally:
        Path("home").chmod(0o700)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_batch_keeps_its_whole_rows_and_resumes(seewhy, name):
    with room_for(1500):
        said = seewhy("batch", "q.csv", "-o", name, status=1).err
    assert "the same command will resume" in said
    assert said.count("was not stored") == 1
    finished = Path(name).read_bytes()
    assert finished.endswith(b"\n")
    assert "6 by program" in seewhy("batch", "q.csv", "-o", name).err
    assert Path(name).read_bytes().startswith(finished)


@pytest.mark.parametrize(("option", "name"), [("--html", "old.html"), ("--save", "old.png")])
def test_a_report_that_does_not_fit_leaves_the_earlier_one(seewhy, option, name):
    seewhy("ask", "photo.png", "How many dogs?")
    Path(name).write_text("earlier")
    before = sorted(os.listdir())
    with room_for(1000):
        assert f"cannot write {name}" in seewhy("show", option, name, status=1).err
    assert (Path(name).read_text(), sorted(os.listdir())) == ("earlier", before)


@pytest.mark.parametrize("buffering", ["", "1"])
def test_with_no_room_for_a_worker_or_the_output_one_line_says_so(tmp_path, buffering):
    command = [Path(sys.executable).with_name("seewhy"), "color", "#f00"]
    environment = os.environ | {"SEEWHY_HISTORY": "0", "PYTHONUNBUFFERED": buffering}
    with room_for(0), (tmp_path / "out").open("w") as full:
        piped = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=15)
        saved = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=environment, timeout=15)
    assert (piped.stdout, piped.stderr) == ("red\n", "")
    assert (saved.returncode, saved.stderr) == (1, "seewhy: File too large\n")
