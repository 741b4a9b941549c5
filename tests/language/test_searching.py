import pytest

from seewhy.language.searching import theme_in, wanted_in
from seewhy.language.themes import quality_named


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("A beach with three people and no dog", "a beach with three people"),
        ("a man with no hat riding a horse", "a man riding a horse"),
        ("a chair but no dining table", "a chair"),
        ("no people", ""),
    ],
)
def test_what_is_ruled_out_does_not_count_in_the_ranking(words, wanted):
    assert wanted_in(words) == wanted


@pytest.mark.parametrize(
    ("words", "theme"),
    [
        ("Is this a two-storey house?", "a two-storey house"),
        ("The photo is blurry.", "blurry"),
        ("A man is riding a horse.", "a man is riding a horse"),
        ("The door is open.", None),
        ("Is the door open?", None),
        ("There are no clouds.", None),
    ],
)
def test_only_what_is_said_of_a_whole_picture_is_a_theme(words, theme):
    assert theme_in(words, is_sentence=True) == theme


def test_a_quality_is_told_from_a_subject_that_has_it():
    named = list(map(quality_named, ("blurry photos", "a colour photo", "a black and white cat")))
    assert named == [("blurry", True), ("monochrome", False), None]
