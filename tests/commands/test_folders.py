import json
import os
import shutil
from pathlib import Path

import pytest
from PIL import Image


@pytest.fixture
def album(seewhy):
    Path("p/locked").mkdir(parents=True)
    for name in ("p/a.png", "p/b.png", "p/locked/c.png"):
        shutil.copy("photo.png", name)


def listed(seewhy, *arguments):
    return [json.loads(line) for line in seewhy("history", "--json", *arguments).out.splitlines()]


@pytest.mark.parametrize(
    "command",
    [
        ["filter", "Is there a dog?", "p"],
        ["ask", "p", "How many dogs?", "--each"],
        ["classify", "p", "--labels", "a,b"],
    ],
)
def test_an_unreadable_folder_is_named_counted_and_changes_the_status(seewhy, album, monkeypatch, command):
    def scandir(path, real=os.scandir):  # Permissions do not bind root.
        if path == "p/locked":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    said = seewhy(*command, status=2)
    assert len(said.out.splitlines()) == 2
    assert said.err == "seewhy: p/locked: cannot be read (Permission denied)\nPassed over: 1 unreadable (1 folder).\n"
    assert [entry["details"]["group_runs"] for entry in listed(seewhy)] == [2]


def test_every_named_file_is_tried(seewhy):
    Image.open("photo.png").save("a.ico")
    Image.open("photo.png").save("b.qoi")
    shutil.copy("photo.png", "c.bak")
    said = seewhy("filter", "Is there a dog?", "a.ico", "b.qoi", "c.bak", "q.csv")
    assert (said.out, said.err) == ("a.ico\nb.qoi\nc.bak\n", "Passed over: 1 of other kinds (1 .csv).\n")
    assert "q.csv: not an image" in seewhy("filter", "Is there a dog?", "q.csv", status=1).err


def test_a_command_over_many_files_is_one_entry_whose_runs_can_be_shown_listed_and_deleted(seewhy, album):
    seewhy("ask", "photo.png", "How many dogs?")
    results = [json.loads(line) for line in seewhy("filter", "Is there a dog?", "p", "--json").out.splitlines()]
    seewhy("filter", "Is there a dog?", "p")
    assert [entry["run"] for entry in listed(seewhy)] == [7, 4, 1]
    assert seewhy("history").out.count("(3 runs)") == 2
    for result in results:
        assert json.loads(seewhy("show", str(result["run"]), "--json").out) == result
    assert [entry["run"] for entry in listed(seewhy, "--group", "3")] == [4, 3, 2]
    assert [entry["run"] for entry in listed(seewhy, "a.png")] == [5, 2]
    assert len(listed(seewhy, "--all")) == 7
    assert "--delete-group 3" in seewhy("history", "--delete", "4").err
    assert "Runs deleted: 2" in seewhy("history", "--delete-group", "2").err
    assert [entry["run"] for entry in listed(seewhy, "--all")] == [7, 6, 5, 1]
    assert "no run 2" in seewhy("history", "--delete-group", "2", status=2).err
