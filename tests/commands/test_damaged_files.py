import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from seewhy import SeewhyError
from seewhy.models.choices import Choices


def overwrite(path, start):
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"\xaa" * (len(data) - start))


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


def failures(said):
    return {finding["subject"]: finding["detail"] for finding in json.loads(said.out) if not finding["ok"]}


@pytest.mark.parametrize("remedy", [["history", "--clear"], ["doctor", "--repair", "--device", "cpu"]])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: overwrite(path, 0),
        lambda path: overwrite(path, 4096),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: execute(path, "DROP TABLE runs"),
        lambda path: execute(path, "UPDATE runs SET result = '{'"),
    ],
    ids=["header", "pages", "cut", "table", "row"],
)
def test_a_damaged_history_is_named_and_set_aside(seewhy, damage, remedy):
    seewhy("ask", "photo.png", "How many dogs?")
    damage(Path("home/runs.db"))
    damaged = Path("home/runs.db").read_bytes()
    for command in ("history", "show"):
        assert "runs.db is damaged" in seewhy(command, status=1).err
    assert "--repair" in failures(seewhy("doctor", "--json", "--device", "cpu", status=1))["history"]
    assert "runs.db.damaged" in seewhy(*remedy).err
    assert Path("home/runs.db.damaged").read_bytes() == damaged
    assert json.loads(seewhy("ask", "photo.png", "How many dogs?", "--json").out)["run"] == 1
    seewhy("history", "--clear")
    assert not list(Path("home").glob("*damaged*"))


def test_questions_are_answered_despite_a_damaged_history(seewhy):
    Path("home").mkdir()
    Path("home/runs.db").write_text("junk" * 999)
    said = seewhy("ask", "photo.png", "How many dogs?")
    assert (said.out, "is damaged" in said.err) == ("2\n", True)


@pytest.mark.parametrize("text", ["", '{"roles": {', "[]", '{"roles": {"vlm": 3}}', '{"files": {"a": {}}}'])
def test_a_damaged_record_of_models_is_named_and_never_overwritten(seewhy, text):
    Path("home").mkdir()
    Path("home/models.json.damaged").write_text("earlier")
    Path("home/models.json").write_text(text)
    with pytest.raises(SeewhyError, match="is damaged"):
        Choices(Path("home")).record("roles", "vlm", "a")
    assert "models.json is damaged" in seewhy("models", status=1).err
    assert list(failures(seewhy("doctor", "--json", "--device", "cpu", status=1))) == ["models"]
    seewhy("doctor", "--repair", "--device", "cpu")
    assert [file.read_text() for file in sorted(Path("home").glob("models.json*"))] == ["earlier", text]


@pytest.mark.parametrize("data", [b"history = ", b"histroy = false", b"history = 'never'", b"\xff\xfe"])
def test_broken_settings_stop_only_what_depends_on_them(seewhy, data):
    seewhy("ask", "photo.png", "How many dogs?")
    Path("home/config.toml").write_bytes(data)
    assert "config.toml" in seewhy("ask", "photo.png", "How many dogs?", status=2).err
    assert seewhy("worker", "stop").out == seewhy("worker").out == "not running\n"
    assert "How many dogs?" in seewhy("show").out
    assert "Runs deleted: 1" in seewhy("history", "--clear").err
    assert list(failures(seewhy("doctor", "--json", "--device", "cpu", status=1))) == ["settings"]
    assert "default settings" in seewhy("doctor", "--repair", "--device", "cpu").err
    assert Path("home/config.toml.damaged").read_bytes() == data
