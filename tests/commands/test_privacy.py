import contextlib
import json
import sqlite3
from pathlib import Path

import pytest
from PIL import Image

SECRET = "quokka"


def holders():
    return sorted(file.name for file in Path("home").rglob("*") if file.is_file() and b"quokka" in file.read_bytes())


@pytest.fixture
def leave_traces(seewhy, models):
    """The word is in a question, a plan and an answer, through every command that caches."""
    models.vlm_answer = (f"a {SECRET}", 0.9)
    models.plans[f"How many {SECRET}s?"] = f'scene.count("{SECRET}s")'
    Path("q.csv").write_text(f"image,question,answer\nphoto.png,Where is the {SECRET}?,here\n")

    def leave():
        seewhy("ask", "photo.png", f"Why a {SECRET}?")
        seewhy("plan", f"How many {SECRET}s?")
        seewhy("eval", "q.csv")

    return leave


@pytest.mark.parametrize("how", [["--clear"], ["--delete", "2"], ["--delete-group", "2"]])
def test_deleting_leaves_no_trace_while_another_process_has_the_files_open(seewhy, leave_traces, how):
    seewhy("ask", "photo.png", "How many dogs?")
    with contextlib.ExitStack() as stack:
        for name in ("runs.db", "cache.db"):
            stack.enter_context(contextlib.closing(sqlite3.connect(f"home/{name}"))).execute("PRAGMA user_version")
        leave_traces()
        assert holders() == ["cache.db-wal", "runs.db-wal"]
        seewhy("history", *how)
        assert not holders()


def test_deleting_a_run_spares_what_is_cached_about_other_photos(seewhy):
    Image.open("photo.png").rotate(180).save("other.png")

    def was_cached(name):
        return json.loads(seewhy("ask", name, "How many dogs?", "--json").out)["steps"][0]["cached"]

    assert not was_cached("photo.png")
    assert not was_cached("other.png")
    seewhy("history", "--delete", "1")
    Image.open("photo.png").rotate(5).save("third.png")
    assert not was_cached("third.png")  # This also restores what is about no photo, such as the detector's labels.
    assert was_cached("other.png")
    assert not was_cached("photo.png")


@pytest.mark.parametrize("name", ["cache.db", "cache.db-wal"])
def test_clearing_removes_a_damaged_cache_and_a_journal_left_alone(seewhy, name):
    Path("home").mkdir()
    Path("home", name).write_text(SECRET * 999)
    seewhy("history", "--clear")
    assert not holders()


def test_with_the_history_off_nothing_is_written(seewhy, leave_traces, monkeypatch):
    monkeypatch.setenv("SEEWHY_HISTORY", "false")
    leave_traces()
    assert not list(Path("home").glob("*.db*"))


def test_a_correction_outlives_clearing_with_a_note_until_it_is_dropped(seewhy, engine):
    engine.runs.keep_correction(f"Why a {SECRET}?", "ask", 1, "kept")
    assert "corrections still hold" in seewhy("history", "--clear").err
    seewhy("corrections", "--drop", "1")
    assert not holders()
