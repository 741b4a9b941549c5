"""A home that the commands of version 0.3.0 filled, with a run of every kind and a kept correction."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fakes import program

import seewhy as sw

TESTS = Path(__file__).parents[1]
VALUES = [
    2, False, "maybe", True, 0, None, [19, 2, 24, 7], "Maybe. Two dogs and a cup.",
    "the leftmost dog, the rightmost dog, the cup", "red", "red", "lightest", 1, 42,
]  # fmt: skip


@pytest.fixture(autouse=True)
def stored(seewhy, tmp_path):
    """Gives each run's result as that version wrote it."""
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home/runs.db")) as database:
        database.executescript((TESTS / "store/release_0_3_0.sql").read_text("utf-8"))
        return {run: json.loads(result) for run, result in database.execute("SELECT id, result FROM runs")}


def test_every_run_opens_whole_in_every_form(seewhy, stored):
    assert len(stored) == len(seewhy("history", "--json").out.splitlines()) == len(VALUES)
    for (run, old), value in zip(stored.items(), VALUES, strict=True):
        new = json.loads(seewhy("show", str(run), "--json").out)
        assert {key: new[key] for key in old} == old | {"run": run}
        assert (new["value"], type(new["value"])) == (value, type(value))
        said = old["answer"] or old["error"]["message"]
        seewhy("show", str(run), "--html", "run.html", *["--save", "run.png"] * bool(old["images"]))
        for shown in (seewhy("show", str(run)).out, Path("run.html").read_text("utf-8"), sw.show(run)._repr_html_()):
            assert said in shown


def test_a_hand_written_run_is_called_run(seewhy):
    assert seewhy("show", "5").out.startswith("run\n")
    assert [line.split()[4] for line in seewhy("history").out.splitlines() if line.startswith("5 ")] == ["run"]


def test_its_correction_serves_every_spelling_and_is_replaced_by_any(seewhy, photo):
    assert "what is the total" in seewhy("corrections").out
    for question in ("what is the total?", "What's the total?", "Whats the total, please", "WHAT’S THE TOTAL ?"):
        assert seewhy("ask", photo, question).out == "42\n"
    assert sw.ask(photo, "What is the subtotal?").source == "vlm"
    sw.edit(sw.ask(photo, "What's the total?").run, program("return 7"), keep=True)
    assert (len(sw.corrections()), sw.ask(photo, "what is the total").value) == (1, 7)


def test_a_run_is_repeated_on_the_stored_copy_of_its_photo():
    assert sw.edit(1, program("return scene.width")).value == 48


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_its_batch_results_are_renewed_in_place(models, tmp_path, name):
    models.plans["How many dogs?"] = program("return 5")
    shutil.copytree(TESTS / "batch/release_0_3_0", tmp_path, dirs_exist_ok=True)
    Path("photo.ppm").write_bytes(b"P6 200 100 255\n" + bytes(n * n % 251 for n in range(60000)))
    rows = len(Path("q.csv").read_text("utf-8").splitlines()) - 1
    answers = sw.run_batch("q.csv", name)
    assert (len(answers), answers[0].value, answers[0].details["columns"]["kind"]) == (rows, 5, "count")
