import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import drawn_clips
import pytest
from album import paint
from PIL import Image

RED, BLUE, GREY = (Image.new("RGB", drawn_clips.SIZE, color) for color in ((250, 0, 0), (0, 0, 250), (99, 99, 99)))


def shots(path, *images):
    drawn_clips.write(path, ((tick / 10, images[tick // 20]) for tick in range(20 * len(images))))


@pytest.fixture
def clips(seewhy, models):
    """A dog comes late in one video and in one animation. Another video turns blue for a while."""
    models.detect = drawn_clips.detect
    models.plans["exactly one dog"] = 'count("dog") == 1'
    empty, dog = drawn_clips.frame(), drawn_clips.frame(("dog", 50, 20))
    paint("p/photo.png", (0, 150, 0))
    shots("p/dog.mp4", empty, empty, dog)
    shots("p/sea.mov", GREY, GREY, BLUE, GREY)
    empty.save("p/late.gif", save_all=True, append_images=[dog], duration=1000)


def test_a_video_is_ranked_by_its_best_frame_and_forgotten_with_all_its_frames(seewhy, clips):
    for _ in ("as it is indexed", "from the index"):
        best = json.loads(seewhy("search", "a blue scene", "p", "-n", "1", "--json").out)
        assert best["images"] == ["p/sea.mov"] and 4 <= best["times"][0][0] < 6
    seewhy("index", "--forget", "p")
    with closing(sqlite3.connect("home/index.db")) as index:
        assert index.execute("SELECT count(*) FROM embeddings").fetchone() == (0,)


def test_a_program_watches_the_whole_of_a_video(seewhy, clips):
    seewhy("index", "p", "--objects")
    for command in ("filter", "search"):
        assert sorted(seewhy(command, "exactly one dog", "p").out.split()) == ["p/dog.mp4", "p/late.gif"]
    assert seewhy("filter", "exactly one dog", "p", "-v").out.split() == ["p/photo.png", "p/sea.mov"]
    seewhy("table", "p", "-q", "dog=Is there a dog?", "-o", "t.jsonl")
    assert [json.loads(row)["dog"] for row in Path("t.jsonl").read_text().splitlines()] == [True, True, False, False]


def test_a_filter_finds_a_theme_between_the_indexed_frames(seewhy, clips, models, monkeypatch):
    monkeypatch.setattr("seewhy.tasks.ranking._MOST_FRAMES", 1)
    shots("p/sea.mov", BLUE, GREY, GREY, GREY)
    for _ in ("as it is indexed", "from the index"):
        assert seewhy("filter", "a blue scene", "p").out.split() == ["p/sea.mov"]
    assert not models.prompts


def test_a_live_photo_is_found_once_and_a_broken_video_is_named(seewhy, clips):
    RED.save("p/IMG_1.jpg")
    shots("p/IMG_1.mov", RED)
    os.truncate("p/dog.mp4", 600)
    said = seewhy("search", "a red scene", "p")
    assert ("p/IMG_1.jpg" in said.out, "IMG_1.mov" in said.out) == (True, False)
    assert "Live Photo" in said.err and "p/dog.mp4: the video cannot be opened" in said.err
