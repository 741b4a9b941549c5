import colorsys

import numpy as np
import pytest

from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.pragmatics.color_names import (
    distinguishing_names,
    everyday_probabilities,
    name_color,
    name_region,
)
from seewhy.pragmatics.color_space import parse_color, to_hex, to_hsv
from seewhy.pragmatics.lexicon import Lexicon, everyday_lexicon

TYPICAL = ("000", "fff", "888", "e11", "f80", "fe0", "1a2", "13e", "81b", "f8b", "742")


@pytest.mark.parametrize("text", ["#1188ff", "1188FF", "#18f", " 18F "])
def test_hex_colors_are_read(text):
    assert parse_color(text) == (17, 136, 255)
    assert to_hex(text) == "#1188ff"


@pytest.mark.parametrize("text", ["", "#12", "#1234", "blue", "##123", "#12345g"])
def test_other_text_is_not_a_color(text):
    with pytest.raises(ValueError, match="#rrggbb"):
        parse_color(text)


def test_hsv_agrees_with_the_standard_library():
    rgb = np.random.default_rng(0).integers(0, 6, (200, 3)) * 51.0
    assert to_hsv(rgb) == pytest.approx(np.array([colorsys.rgb_to_hsv(*pixel / 255) for pixel in rgb]))


@pytest.mark.parametrize(("color", "word"), list(zip(TYPICAL, EVERYDAY_WORDS, strict=True)))
def test_typical_colors_get_their_word(color, word):
    assert name_color(color)[0].name == word
    assert EVERYDAY_WORDS[everyday_probabilities(parse_color(color)).argmax()] == word


def test_names_are_a_ranked_distribution_without_crude_words():
    names = name_color("#8a7a10", limit=None)
    probabilities = [name.probability for name in names]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1)
    assert not any("puke" in name.name for name in names)


def test_hue_wraps_round():
    assert name_color("#e00008")[0].name == name_color("#e00800")[0].name == "red"


def test_stripes_are_not_blended():
    stripes = np.tile(np.array([[255, 0, 0], [0, 0, 255]], dtype=np.uint8), (60, 30, 1))
    assert {name.name for name in name_region(stripes, 2)} == {"red", "blue"}
    shares = dict(name_region(stripes))
    assert shares["red"] == pytest.approx(shares["blue"], abs=0.1)
    assert "blue" not in dict(name_region(stripes, weights=stripes[..., 0] > 0))


def test_each_pixel_gets_a_distribution():
    table = everyday_probabilities(np.random.default_rng(0).integers(0, 256, (70, 80, 3)))
    assert table.shape == (70, 80, len(EVERYDAY_WORDS))
    assert table.sum(axis=2) == pytest.approx(np.ones((70, 80)))


@pytest.mark.parametrize("pixels", [np.zeros((0, 3)), np.zeros((2, 4)), [[0, 0, 256]], [[0, 0, np.nan]], "red", 3])
def test_bad_pixels_are_refused(pixels):
    with pytest.raises(ValueError, match=r"colour|0 to 255"):
        name_region(pixels)


@pytest.mark.parametrize("weights", [[1], [0, 0], [2, -1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        name_region([[0, 0, 0], [9, 9, 9]], weights=weights)


def test_a_name_is_only_as_specific_as_the_company_needs():
    assert distinguishing_names("#008", ["#f00"])[0].name == distinguishing_names("#008", [])[0].name == "blue"
    assert distinguishing_names("#008", ["#00f", "#69f"])[0].name == "dark blue"


def test_equal_colors_cannot_be_told_apart():
    assert distinguishing_names("#00f", ["#00f"])[0].success == pytest.approx(0.5)


def test_a_lexicon_survives_writing(tmp_path):
    everyday_lexicon().write(tmp_path / "lexicon.csv")
    copy = Lexicon.read(tmp_path / "lexicon.csv")
    assert copy.names == EVERYDAY_WORDS
    assert copy.bounds == pytest.approx(everyday_lexicon().bounds)
