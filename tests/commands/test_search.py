import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import current_thread, main_thread

import pytest
from album import paint
from fakes import LABELS, program
from PIL import Image

from seewhy import Detections
from seewhy.media import images


def names(said):
    return [Path(line).stem for line in said.out.splitlines()]


def status(seewhy, *paths):
    return json.loads(seewhy("index", "--status", "--json", *paths).out)


def holders(secret):
    return sorted(file.name for file in Path("home").rglob("*") if file.is_file() and secret in file.read_bytes())


def test_a_theme_is_ranked_by_embeddings_that_are_made_once(seewhy, looks):
    assert names(seewhy("search", "a red scene", "p", "--top", "3")) == ["red0", "red1", "red2"]
    assert seewhy("search", "a blue scene", "p", "-n", "1", "-0").out == "p/blue1.png\0"
    assert looks == ["embed"] * 5
    assert "Nothing fits well" in seewhy("search", "a zebra", "p").err


def test_a_program_checks_the_best_candidates_until_there_are_enough(seewhy, looks):
    assert names(seewhy("search", "a red scene with at least two dogs", "p", "--top", "1")) == ["red2"]
    assert looks.count("detect") == 3
    assert names(seewhy("search", "a red scene with at least two dogs", "p")) == ["red2", "red3"]
    assert looks.count("detect") == 4
    [result] = map(json.loads, seewhy("search", "a red scene with no dog", "p", "--json").out.splitlines())
    assert (result["images"], result["value"], result["steps"][-1]["operation"]) == (["p/red0.png"], True, "exists")


def test_a_picture_that_surely_fits_a_long_description_is_not_lost_to_a_count(seewhy, looks, models):
    assert names(seewhy("search", "two dogs resting in a very red scene", "p")) == ["red0", "red1", "red2", "red3"]
    models.plans["three dogs resting in a very red scene"] = 'count("dog") == 3'
    assert names(seewhy("search", "three dogs resting in a very red scene", "p")) == ["red0", "red1", "red3", "red2"]


def test_what_was_not_checked_is_said(seewhy, looks):
    assert "2 were checked, and 3 not" in seewhy("search", "nine dogs", "p", "--check", "2", status=1).err
    assert "were not checked" in seewhy("search", "a red scene without seven owls", "p").err
    paint("p/new.png", (255, 0, 0))
    said = seewhy("search", "a red scene", "p", "--no-update")
    assert ("new" in names(said), "not indexed yet: 1 file" in said.err) == (False, True)


def test_an_example_finds_its_like_but_not_itself(seewhy, looks):
    paint("example.png", (0, 0, 200))
    assert names(seewhy("search", "--like", "example.png", "p"))[0] == "blue1"
    assert names(seewhy("search", "", "p", "--like", "p/red0.png", "-n", "2")) == ["red1", "red2"]
    assert "--like example.png" in seewhy("search", "example.png", "p", status=2).err


def test_text_that_was_read_is_found_first_and_really_forgotten(seewhy, looks, models):
    line = {"text": "Quokka Cafe", "score": 0.99, "box": (0.1, 0.1, 0.9, 0.3)}
    models.read = lambda image, *_, **__: [line] * (image.getpixel((0, 0))[2] > 100)
    seewhy("index", "p", "--text")
    assert names(seewhy("search", "--text", "quokka cafe", "p", "--check", "1")) == ["blue1"]
    seewhy("history", "--clear")
    assert not holders(b"Quokka")
    assert (status(seewhy)["read"], status(seewhy)["embedded"]) == (0, 5)
    seewhy("index", "p", "--text")
    models.plans["What does it say?"] = "read_text()"
    seewhy("ask", "p/blue1.png", "What does it say?")
    with closing(sqlite3.connect("home/index.db")) as other:
        other.execute("PRAGMA user_version")
        assert "Forgot 1 file and 1 stored run" in seewhy("index", "--forget", "p/blue1.png").err
        assert not holders(b"Quokka") + holders(b"blue1")
    assert status(seewhy, "p") | {"bytes": 0, "path": ""} == (
        {"files": 4, "embedded": 4, "detected": 0, "read": 4, "missing": 0, "due": 1, "bytes": 0, "path": ""}
    )


def test_moved_changed_and_deleted_files_are_noticed(seewhy, looks, monkeypatch):
    seewhy("index", "p")
    os.rename("p", "moved")
    with monkeypatch.context() as patch:
        patch.setattr("seewhy.library.catalogue.file_digest", None)
        assert seewhy("search", "a blue scene", "moved", "-n", "1").out == "moved/blue1.png\n"
    os.rename("moved/red1.png", "moved/renamed.png")
    os.remove("moved/blue1.png")
    paint("moved/red0.png", (0, 0, 250))
    found = names(seewhy("search", "a blue scene", "moved"))
    assert (found[0], sorted(found[1:]), len(looks)) == ("red0", ["red2", "red3", "renamed"], 6)
    assert status(seewhy, "moved")["missing"] == 2


def test_a_file_that_stays_missing_is_dropped_with_its_embedding(seewhy, looks, monkeypatch):
    seewhy("index", "p")
    os.remove("p/blue1.png")
    monkeypatch.setattr("seewhy.store.index._DAYS_KEPT_MISSING", -1)
    seewhy("index", "p")
    with closing(sqlite3.connect("home/index.db")) as index:
        assert index.execute("SELECT (SELECT count(*) FROM files), count(*) FROM embeddings").fetchone() == (4, 4)


def test_an_interrupted_run_resumes(seewhy, looks, models):
    for number in range(35):
        paint(f"p/more/{number}.png", (0, 90, 0), number)
    embed = models.embed_image

    def until_interrupted(image):
        if len(looks) == 36:
            raise KeyboardInterrupt
        return embed(image)

    models.embed_image = until_interrupted
    seewhy("index", "p", status=130)
    models.embed_image = embed
    assert json.loads(seewhy("index", "p", "--json").out) == {"files": 40, "updated": 8, "failed": 0}


def test_a_new_filter_neither_looks_at_detected_files_nor_needs_the_cache(seewhy, looks, monkeypatch):
    monkeypatch.setattr("seewhy.library.filtering.STORED_RUNS", 0)
    seewhy("index", "p", "--objects")
    os.remove("home/cache.db")
    looks.clear()
    monkeypatch.setattr("seewhy.media.unopened.decode", None)
    assert names(seewhy("filter", "exactly one dog", "p")) == ["blue1", "red1"]
    assert names(seewhy("filter", "a red scene with at least two dogs", "p", "-v")) == ["blue1", "red0", "red1"]
    assert not looks


def test_indexing_objects_keeps_the_second_opinions_too(seewhy, looks, models, monkeypatch):
    monkeypatch.setattr("seewhy.library.filtering.STORED_RUNS", 0)
    models.detect = lambda *_: Detections.of([(0.1, 0.1, 0.6, 0.9)], [0.45], [LABELS.index("dog")])
    seewhy("index", "p", "--objects")
    assert "answerer" in models.calls
    os.remove("home/cache.db")
    models.calls.clear()
    models.plans["any number of dogs"] = 'count("dog") >= 0'
    assert len(names(seewhy("filter", "any number of dogs", "p"))) == 5
    assert "answerer" not in models.calls


def test_each_file_is_decoded_once_and_all_but_the_first_ahead(seewhy, looks, monkeypatch):
    threads, convert = [], images._to_8_bits
    monkeypatch.setattr(images, "_to_8_bits", lambda image: threads.append(current_thread()) or convert(image))
    monkeypatch.setattr("seewhy.library.filtering.STORED_RUNS", 0)
    seewhy("filter", "exactly one dog", "p")
    assert [thread is main_thread() for thread in threads] == [True, False, False, False, False]


@pytest.mark.parametrize("words", ["a blue scene", "Is this a blue scene?"])
def test_a_theme_that_the_planner_hands_over_is_judged_without_the_vlm(seewhy, looks, models, words):
    [result] = map(json.loads, seewhy("filter", words, "p", "--json").out.splitlines())
    assert (result["images"], result["source"], models.prompts) == (["p/blue1.png"], "program", [])


def test_a_long_filter_stores_few_runs_and_prints_every_match(seewhy, looks):
    for number in range(12):
        paint(f"p/more/{number}.png", (235, 0, 0), number)
    for words, matches, runs in (("a red scene", 16, 1), ("exactly one dog", 14, 10)):
        assert len(names(seewhy("filter", words, "p"))) == matches
        assert len(seewhy("history", words, "--all", "--json").out.splitlines()) == runs


def test_a_damaged_file_is_named_and_the_rest_go_on(seewhy, looks):
    Path("p/broken.jpg").write_text("no image")
    for command in (["search", "a red scene"], ["filter", "a red scene"], ["filter", "exactly one dog"]):
        said = seewhy(*command, "p")
        assert ("red1" in names(said), said.err.count("p/broken.jpg: not an image")) == (True, 1)
    seewhy("index", "p", status=1)


@pytest.mark.parametrize("setting", ["SEEWHY_HISTORY", "SEEWHY_CACHE"])
def test_with_storing_off_a_search_works_and_leaves_no_index(seewhy, looks, monkeypatch, setting):
    monkeypatch.setenv(setting, "false")
    assert names(seewhy("search", "a red scene with no dog", "p")) == ["red0"]
    assert names(seewhy("filter", "a blue scene", "p")) == ["blue1"]
    assert "no index" in seewhy("index", "p", status=2).err
    assert not list(Path("home").glob("index.db*"))


def test_a_damaged_or_newer_index_is_named_and_left_alone(seewhy, looks):
    seewhy("index", "p")
    with closing(sqlite3.connect("home/index.db")) as index:
        index.execute("PRAGMA user_version = 99")
    assert "newer seewhy" in seewhy("index", "p", status=1).err
    Path("home/index.db").write_text("damage" * 999)
    said = seewhy("search", "a blue scene", "p", "-n", "1")
    assert (names(said), "doctor --repair" in said.err) == (["blue1"], True)
    seewhy("index", "--forget", "--all")
    seewhy("index", "p")


def test_the_doctor_finds_damage_deep_in_the_index_and_starts_a_new_one(seewhy, looks):
    seewhy("index", "p", "--objects")
    assert "holds 5 files" in seewhy("doctor").out
    with open("home/index.db", "r+b") as index:
        index.seek(-4096, os.SEEK_END)
        index.write(b"damage" * 99)
    assert "index.db is damaged" in " ".join(seewhy("doctor", status=1).out.split())
    seewhy("doctor", "--repair")
    assert status(seewhy, "p")["due"] == 5


def test_forgetting_reaches_files_that_were_only_asked_about_edited_or_linked(seewhy, looks):
    paint("elsewhere/linked.png", (0, 200, 0))
    os.symlink("../elsewhere/linked.png", "p/link.png")
    seewhy("ask", "p/red1.png", "How many dogs?")
    paint("p/red1.png", (0, 99, 0))
    seewhy("index", "p")
    paint("p/unindexed.png", (99, 0, 0))
    paint("private.png", (99, 99, 0))
    for name in ("p/unindexed.png", "private.png"):
        seewhy("ask", name, "How many dogs?")
    assert json.loads(seewhy("index", "--forget", "p", "--json").out) == {"files": 6, "runs": 2}
    assert not holders(b"red1") + holders(b"unindexed") + holders(b"linked")
    assert "private.png" in seewhy("history", "--json").out


def test_an_index_of_format_1_still_serves(seewhy, looks):
    Path("home").mkdir()
    with closing(sqlite3.connect("home/index.db")) as index:
        index.executescript((Path(__file__).parents[1] / "store/index_format_1.sql").read_text("utf-8"))
    shutil.copy(Path(__file__).parents[2] / "sample_images/cat.jpg", "p/cat.jpg")
    assert status(seewhy)["embedded"] == 1
    assert names(seewhy("search", "a green scene", "p", "-n", "1")) == ["cat"]  # As the stored embedding has it.
    assert len(looks) == 5


def test_copies_never_overwrite(seewhy, looks):
    Path("out").mkdir()
    Path("out/blue1.png").write_text("mine")
    for _ in range(2):
        seewhy("search", "a blue scene", "p", "-n", "1", "--copy-to", "out", "--html", "hits.html")
    assert {file.name: file.read_bytes() for file in Path("out").iterdir()} == (
        {"blue1.png": b"mine", "blue1-2.png": Path("p/blue1.png").read_bytes()}
    )
    assert "p/blue1.png" in Path("hits.html").read_text("utf-8")


def test_words_on_a_later_page_are_found_and_drawn_there(seewhy, looks, models):
    Image.open("p/red0.png").save("p/scan.tif", save_all=True, append_images=[Image.open("p/blue1.png")])
    os.remove("p/blue1.png")
    line = {"text": "Quokka Cafe", "score": 0.99, "box": (0.1, 0.1, 0.9, 0.3)}
    models.read = lambda image, *_, **__: [line] * (image.getpixel((0, 0))[2] > 100)
    assert names(seewhy("search", "--text", "quokka cafe", "p")) == ["scan"]
    Path("says.py").write_text(program("return scene.says('quokka')"))
    assert "From page 2." in seewhy("run", "says.py", "p/scan.tif", "--save", "a.png").err
    seewhy("show", "--save", "b.png", "--html", "b.html")
    for picture in map(Image.open, ("a.png", "b.png")):
        assert picture.getpixel((20, picture.height // 2))[2] > 200
        assert (255, 176, 0) in (picture.getpixel((360, y)) for y in range(picture.height))


def test_a_phrase_whose_own_program_gives_no_truth_is_planned_as_a_sentence(seewhy, looks, models):
    models.plans |= {"dogs": 'count("dog")', "The image shows dogs": 'count("dog") > 1'}
    assert names(seewhy("filter", "dogs", "p")) == ["red2", "red3"]


@pytest.mark.parametrize("words", ["a screenshot", "blurry photos", "a harbour"])
def test_a_theme_is_not_looked_for_as_an_object(seewhy, looks, models, words):
    models.plans |= {"a screenshot": 'exists("screenshot")', "The image shows a harbour": 'exists("harbour")'}
    seewhy("filter", words, "p", status=1)
    assert set(models.calls) <= {"planner", "matcher"}
