import csv
import json
import os
from pathlib import Path

import openpyxl
import pytest
from album import paint
from fakes import program

COLUMNS = ("-q", "dogs=How many dogs?", "-q", "any=Is there a dog?")
HEADER = ["image", "dogs", "dogs_confidence", "any", "any_confidence"]


def rows_of(name):
    if name.endswith(".xlsx"):
        return list(map(list, openpyxl.load_workbook(name).active.values))
    lines = Path(name).read_text("utf-8-sig").splitlines()
    if name.endswith(".csv"):
        return list(csv.reader(lines))
    return [list(json.loads(lines[0])), *(list(json.loads(line).values()) for line in lines)]


@pytest.mark.parametrize(
    ("name", "cells"), [("t.csv", "['3', 'True']"), ("t.xlsx", "[3, True]"), ("t.jsonl", "[3, True]")]
)
def test_each_file_is_a_row_of_real_numbers_and_booleans(seewhy, looks, name, cells):
    seewhy("table", "p", *COLUMNS, "-o", name)
    header, *rows = rows_of(name)
    assert (header, len(rows), rows[-1][0], repr(rows[-1][1::2])) == (HEADER, 5, "p/red3.png", cells)
    assert 0 < float(rows[-1][2]) <= 1


def test_only_new_files_and_columns_are_answered_again(seewhy, looks):
    seewhy("table", "p", *COLUMNS[:2], "-o", "t.csv")
    paint("p/a.png", (0, 220, 0))
    paint("p/red0.png", (205, 0, 0))
    os.remove("p/red1.png")
    assert json.loads(seewhy("table", "p", *COLUMNS, "-o", "t.csv", "--json").out)["kept"] == 3
    assert [(Path(row[0]).stem, row[1]) for row in rows_of("t.csv")[2:4]] == [("blue1", "1"), ("red0", "3")]


def test_an_interrupted_table_holds_its_finished_rows_and_resumes(seewhy, looks, models):
    detect = models.detect

    def until_interrupted(*arguments):
        if len(looks) == 2:
            raise KeyboardInterrupt
        return detect(*arguments)

    models.detect = until_interrupted
    seewhy("table", "p", *COLUMNS, "-o", "t.csv", status=130)
    assert len(rows_of("t.csv")) == 3
    models.detect = detect
    assert "5 rows in t.csv, with 4 answers" in seewhy("table", "p", *COLUMNS, "-o", "t.csv").err


def test_a_returned_dict_gives_the_columns(seewhy, looks):
    Path("d.py").write_text(program("n = scene.count('dog')", "return {'dogs': n, 'note': '=1+1' if n else None}"))
    seewhy("table", "p", "--program", "d.py", "-o", "t.csv")
    header, first, second, *_ = rows_of("t.csv")
    assert header == ["image", "dogs", "dogs_confidence", "note", "note_confidence"]
    assert (first[1::2], second[1::2]) == (["1", "'=1+1"], ["0", ""])


def test_a_file_that_fails_has_empty_cells_and_never_an_outdated_answer(seewhy, looks):
    seewhy("table", "p", *COLUMNS, "-o", "t.csv")
    Path("p/blue1.png").write_text("no image")
    assert "p/blue1.png: not an image" in seewhy("table", "p", *COLUMNS, "-o", "t.csv", status=1).err
    assert rows_of("t.csv")[1] == ["p/blue1.png", "", "", "", ""]


def test_no_edited_or_foreign_file_is_overwritten(seewhy, looks):
    assert "not a table that seewhy wrote" in seewhy("table", "p", *COLUMNS, "-o", "q.csv", status=2).err
    seewhy("table", "p", *COLUMNS, "-o", "t.csv")
    Path("t.csv").write_bytes(edited := Path("t.csv").read_bytes() + b"mine\n")
    assert "has been edited" in seewhy("table", "p", *COLUMNS, "-o", "t.csv", status=2).err
    assert Path("t.csv").read_bytes() == edited
    os.remove("t.csv")
    assert "10 answers from an earlier run" in seewhy("table", "p", *COLUMNS, "-o", "t.csv").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "give columns"), (["-q", "image=Why?"], "two columns"), (["-q", "a="], "NAME=QUESTION")],
)
def test_bad_columns_are_refused(seewhy, looks, arguments, message):
    assert message in seewhy("table", "p", *arguments, "-o", "t.csv", status=2).err
    assert not list(Path().glob("*t.csv*"))


def test_a_program_runs_on_each_file(seewhy, looks):
    Path("d.py").write_text(program("return scene.count('dog')"))
    assert seewhy("run", "d.py", "p", "--each").out.splitlines()[:2] == ["p/blue1.png\t1", "p/red0.png\t0"]
    assert "add --each" in seewhy("run", "d.py", "p", status=2).err
