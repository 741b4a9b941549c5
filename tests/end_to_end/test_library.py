import json
import os
import shutil
from pathlib import Path

import drawn_clips
import pytest
from PIL import Image


@pytest.fixture
def album(seewhy, samples):
    shutil.copytree(samples, "photos", ignore=shutil.ignore_patterns("*.py", "*.md", "*.csv", "__*"))
    return "photos"


def test_a_library_is_searched_while_it_is_indexed(seewhy, album):
    with seewhy.start("index", album) as indexing:
        assert seewhy("search", "an astronaut", album, "--top", "1").stdout == "photos/astronaut.jpg\n"
        assert indexing.wait() == 0
    assert seewhy("search", "exactly one cup and no cat", album).stdout == "photos/coffee.jpg\n"
    assert seewhy("search", "--text", "stop", album, "--top", "1").stdout == "photos/signs.png\n"
    assert seewhy("filter", "a cup of coffee on a table", album).stdout == "photos/coffee.jpg\n"
    assert seewhy.json("index", "--status", album)["embedded"] == 5


def test_a_table_and_an_export(seewhy, album):
    seewhy("table", album, "-q", "cups=How many cups are there?", "-o", "t.jsonl")
    assert [json.loads(line)["cups"] for line in Path("t.jsonl").read_text().splitlines()] == [0, 0, 1, 0, 0]
    seewhy("locate", album, "cup, circle", "--all", "--export", "coco", "-o", "c.json")
    labels = json.loads(Path("c.json").read_text())["annotations"]
    assert [(one["image_id"], one["category_id"]) for one in labels if one["image_id"] == 4] == [(4, 2)] * 3


def test_a_video_is_found_by_a_scene_in_its_middle(seewhy, album):
    shown = [Image.open(f"photos/{name}.jpg").resize(drawn_clips.SIZE) for name in ("coffee", "cat", "coffee")]
    drawn_clips.write("photos/film.mp4", ((tick / 10, shown[tick // 20]) for tick in range(60)))
    os.remove("photos/cat.jpg")
    best = seewhy.json("search", "a cat", album, "--top", "1")
    assert best["images"] == ["photos/film.mp4"] and 2 <= best["times"][0][0] < 4


def test_embeddings_and_a_table_come_back_from_ray(seewhy, album):
    pytest.importorskip("ray")
    for file in Path(album).iterdir():  # So that no earlier test has indexed their contents.
        file.write_bytes(file.read_bytes() + os.urandom(8))
    assert seewhy.json("index", album, "--ray") == {"files": 5, "updated": 5, "failed": 0}
    assert seewhy("search", "a cat", album, "--top", "1", "--no-update").stdout == "photos/cat.jpg\n"
    seewhy(
        "table", "photos/coffee.jpg", "photos/cat.jpg", "-q", "cups=How many cups are there?", "-o", "t.jsonl", "--ray"
    )
    assert [json.loads(line)["cups"] for line in Path("t.jsonl").read_text().splitlines()] == [1, 0]
