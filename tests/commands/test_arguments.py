import json
import shlex
from pathlib import Path

import pytest
from fakes import program
from PIL import Image


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ask 'How many dogs?' photo.png", "the order is"),
        ("locate 'the cup' photo.png", "the order is"),
        ("filter . 'a dog'", "the order is"),
        ("filter photo.png photo.png", "the order is"),
        ("plan photo.png", "the order is"),
        ("run photo.png p.py", "the program comes first"),
        ("ask photo.png How many dogs?", "put them in quotes"),
        ("filter a dog .", "dog: no such file"),
        ("ask . Why?", "add --each"),
        ("ask '' Why?", "name is empty"),
        ("ask https://example.invalid/a.png Why?", "download it first"),
        ("ask photo.png Why? --save out.txt", "end the name with"),
        ("ask photo.png Why? --save .", "is a folder"),
        ("ask photo.png Why? --save photo.png", "one of the inputs"),
        ("locate photo.png 'the cup' --crop gone/cup.png", "no folder gone"),
        ("batch photo.png -o out.jsonl", "not a file of questions"),
        ("batch q.csv -o -", "must be a file"),
        ("batch q.csv -o gone/out.jsonl", "no folder gone"),
        ("batch q.csv -o out.jsonl --html gone/out.html", "no folder gone"),
        ("batch q.csv -o out.jsonl --html photo.png", "not a web page"),
        ("eval --html p.py q.csv", "not a web page"),
        ("color red", "neither a file nor a hex colour"),
        ("color '#f00' --box 1,1,2,2", "region of an image"),
        ("game '#f00' '#00f' --save out.png", "no picture to save"),
    ],
)
def test_a_slip_is_named_before_any_work_is_done(seewhy, models, line, cause):
    Path("p.py").write_text(program("return 1"))
    before = {file: file.read_bytes() for file in Path().glob("*.*")}
    assert cause in seewhy(*shlex.split(line), status=2).err
    assert not models.calls
    assert {file: file.read_bytes() for file in Path().glob("*.*")} == before


def test_a_statement_may_also_be_a_folders_name(seewhy, models):
    models.plans["dog"] = 'scene.exists("dog")'
    Path("dog").mkdir()
    Path("photo.png").rename("dog/photo.png")
    assert seewhy("filter", "dog", "dog").out == "dog/photo.png\n"


def test_each_goes_on_past_a_bad_image_but_not_a_bad_question(seewhy):
    Path("empty.png").touch()
    said = seewhy("ask", ".", "How many dogs?", "--each", status=1)
    assert said.out == "./photo.png\t2\n"
    assert said.err.splitlines() == [
        "seewhy: ./empty.png: the file is empty",
        "Passed over: 1 with no answer (1 .png); 1 of other kinds (1 .csv).",
    ]
    assert "needs a statement" in seewhy("filter", "How many dogs?", ".", status=2).err


def test_pictures_and_pages_are_written_and_written_again(seewhy):
    for _ in range(2):
        seewhy("locate", "photo.png", "the cup", "--crop", "cup.png", "--save", "all.jpg")
        seewhy("show", "--html", "page")
    assert (Image.open("cup.png").size, Image.open("all.jpg").format) == ((20, 20), "JPEG")
    assert "the cup" in Path("page").read_text("utf-8")


def test_eval_lists_failures_and_scores_each_kind(seewhy):
    Path("q.csv").write_text("image,question,answer,kind\nphoto.png,How many dogs?,3,count\nphoto.png,Why?,maybe,open")
    said = seewhy("eval", "q.csv", "--failures").out
    assert "expected 3; got 2 by program" in said
    assert ["open", "1", "100%", "100%", "100%"] in map(str.split, said.splitlines())
    assert [
        result["answer"] for result in json.loads(seewhy("eval", "q.csv", "--failures", "--json").out)["failures"]
    ] == ["2"]
