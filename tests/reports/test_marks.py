from itertools import combinations

import numpy as np
import pytest
from fakes import program
from hypothesis import given
from hypothesis import strategies as st

from seewhy import Result
from seewhy.reports.labels import overlap, placed
from seewhy.reports.marks import marked
from seewhy.reports.photos import stored_photos
from seewhy.reports.pictures import explained
from seewhy.reports.trace import guess_warning

LEFT, RIGHT, CUP = (20, 50, 60, 90), (120, 40, 180, 90), (80, 10, 100, 30)


@pytest.mark.parametrize(
    ("expression", "kept", "legend"),
    [
        ("scene.count('dog')", [(LEFT, "1"), (RIGHT, "2")], ["dog: 2"]),
        ("len(scene.find('dog').at('left'))", [(LEFT, "1")], ["dog, left: 1", "considered, but left out: 1"]),
        (
            "len(scene.find('dog').not_related('left of', scene.the('cup')))",
            [(CUP, ""), (RIGHT, "1")],
            ["the cup", "dog, not left of: 1", "considered, but left out: 1"],
        ),
        (
            "len(scene.find('dog').at('left')) > len(scene.find('dog').at('right'))",
            [(LEFT, "1"), (RIGHT, "1")],
            ["dog, left: 1", "dog, right: 1"],
        ),
        ("scene.exists('cat')", [], ["cat: none"]),
    ],
)
def test_what_was_counted_is_numbered_apart_from_what_was_considered(run, expression, kept, legend):
    evidence = marked(run(program(f"return {expression}")))
    assert [(mark.box, mark.label) for mark in evidence.marks if mark.kept] == kept
    assert [meaning for _, meaning in evidence.legend] == legend


@given(st.lists(st.tuples(*[st.integers(0, 150)] * 2, *[st.integers(1, 50)] * 2), max_size=30))
def test_labels_stay_apart_and_in_the_picture(shapes):
    boxes = [(x, y, x + width, y + height) for x, y, width, height in shapes]
    places = list(filter(None, placed(boxes, [(18, 12)] * len(boxes), (200, 200))))
    assert len(places) >= min(len(boxes), 2)
    assert not any(overlap(*pair) for pair in combinations(places, 2))
    assert all(min(place) >= 0 and max(place) <= 200 for place in places)


def test_a_saved_picture_has_room_for_a_long_question_and_its_legend(run, engine):
    result = run(program("return scene.count('dog')"))
    photos = stored_photos(engine.runs, engine.runs.get().sources)
    short = explained(result, photos)
    result.question = "How many dogs? " * 60
    assert 360 < short.height < explained(result, photos).height < 600
    assert (np.asarray(short)[-30:] == (255, 176, 0)).all(axis=2).any()


@pytest.mark.parametrize(("value", "confidence", "is_guess"), [(3, 0.4, True), (3, 0.55, False), (True, 0.55, True)])
def test_a_guess_is_called_one(value, confidence, is_guess):
    assert bool(guess_warning(Result(value=value, confidence=confidence, details={"task": "ask"}))) is is_guess
