import numpy as np
import pytest

from seewhy.language.color_terms import Term, read_terms
from seewhy.pragmatics import rsa
from seewhy.pragmatics.color_listener import fit_matrix, fitted_listener, interpret, utterances_for

PRIMARIES = ["#0a0", "#00f", "#f00"]
BLUES_AND_BLACK = ["#000080", "#6699ff", "#000"]
GRAYS = ["#ddd", "#888", "#333"]


@pytest.mark.parametrize(
    ("text", "colors", "meant"),
    [
        ("Blue!", PRIMARIES, 1),
        ("navy", BLUES_AND_BLACK, 0),
        ("the darker blue", BLUES_AND_BLACK, 0),
        ("the lighter blue", BLUES_AND_BLACK, 1),
        ("blue, not the dark one", BLUES_AND_BLACK, 1),
        ("hi ~ blue ~ the darker one", BLUES_AND_BLACK, 0),
        ("darkest", GRAYS, 2),
        ("medium grey", GRAYS, 1),
        ("dull green", ["#0f0", "#686", "#888"], 1),
        ("pale pink", ["#f1c", "#fcd", "#fff"], 1),
        ("the bluest", ["#399", "#36c", "#93c"], 1),
        ("less bright", ["#0f0", "#5a5"], 1),
        ("not the green one", PRIMARIES[:2], 1),
        ("it isn't green or blue", PRIMARIES, 2),
        ("anything but green", PRIMARIES[:2], 1),
        ("not green but blue", PRIMARIES, 1),
        ("no the blue one", PRIMARIES, 1),
        ("the odd one out", ["#00f", "#11e", "#f00"], 2),
        ("puprle", ["#f8c", "#80c", "#00f"], 1),
        ("bluegreen", ["#00f", "#0f0", "#099"], 2),
        ("red", ["#f00"], 0),
        ("darkest green", [*PRIMARIES, *BLUES_AND_BLACK, *GRAYS, "#8f8", (0, 70, 0)], 10),
    ],
)
def test_the_meant_color_is_picked(text, colors, meant):
    heard = interpret(text, colors)
    assert heard.understood
    assert np.argmax(heard.literal) == np.argmax(heard.pragmatic) == meant
    assert sum(heard.literal) == pytest.approx(1)
    assert sum(heard.pragmatic) == pytest.approx(1)


@pytest.mark.parametrize("text", ["", "hello there", "pick the right one", "I think you did really great", "青い"])
def test_unknown_words_are_reported(text):
    heard = interpret(text, PRIMARIES)
    assert not heard.understood
    assert heard.literal == heard.pragmatic == pytest.approx([1 / 3] * 3)
    assert fit_matrix([text], PRIMARIES) == [[0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("reddish", Term(("red",), "ish")),
        ("green-ish", Term(("green",), "ish")),
        ("brighest", Term(("bright",), "most")),
        ("least grey", Term(("gray",), "most", negated=True)),
        ("second darkest", Term(("second",))),
    ],
)
def test_degrees_are_read(text, term):
    assert read_terms(text) == (term,)


def test_the_order_of_colors_does_not_matter():
    forward, backward = (interpret("bright", colors) for colors in (PRIMARIES, PRIMARIES[::-1]))
    assert forward.pragmatic == pytest.approx(backward.pragmatic[::-1])


def test_the_fit_matrix_reproduces_the_listener():
    utterances = utterances_for(PRIMARIES, heard="the blue one")
    assert utterances[0] == "the blue one"
    assert "blue" not in utterances
    table = rsa.listener(fit_matrix(utterances, PRIMARIES), rationality=fitted_listener().rationality)
    assert table[0] == pytest.approx(interpret("the blue one", PRIMARIES).pragmatic)


@pytest.mark.parametrize("colors", [[], ["blue"], [(1, 2)]])
def test_bad_colors_are_refused(colors):
    with pytest.raises(ValueError, match="colour"):
        interpret("blue", colors)
