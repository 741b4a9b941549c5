"""The same photo twice has no differences."""

import pytest
from PIL import Image, ImageDraw

DIFFERENCE = "What is the difference between these two images?"


@pytest.fixture
def cat(samples):
    return Image.open(samples / "cat.jpg").convert("RGB")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (DIFFERENCE, "There is no difference: the images are the same."),
        ("What changed?", "nothing"),
        ("Are these photos identical?", "yes"),
        ("Did the dog move between the two images?", "no"),
        ("How many differences are there?", "0"),
        ("Which image is brighter?", "neither"),
        ("What animal is in both images?", "maybe"),
        ("What are the different colours in the two images?", "maybe"),
    ],
)
def test_only_comparisons_are_settled_by_the_pixels(engine, photo, question, answer):
    assert engine.ask([photo, photo], question).answer == answer


def test_a_smaller_copy_is_the_same_and_a_small_edit_is_not(engine, cat, tmp_path):
    cat.reduce(2).save(tmp_path / "small.jpg", quality=90)
    assert engine.ask([cat, tmp_path / "small.jpg"], DIFFERENCE).source == "program"
    edited = cat.copy()
    ImageDraw.Draw(edited).text((50, 50), "7", fill="red")
    assert engine.ask([cat, edited], DIFFERENCE).source == "vlm"
