import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seewhy.core.errors import InputError
from seewhy.language import route_words
from seewhy.language.directions import parse_directions
from seewhy.language.route_tokens import sentences
from seewhy.routes.floor import Pose
from seewhy.routes.following import follow_route
from seewhy.routes.listening import RouteError, StuckError, listen
from seewhy.routes.map_files import parse_map
from seewhy.routes.scoring import Model
from seewhy.routes.walker import Walker

with Path(__file__).with_name("office_directions.tsv").open(encoding="utf-8") as file:
    EVERYDAY = list(csv.reader(file, delimiter="\t"))[1:]
ENTRANCE = Pose(0, 0, 90)


def heard(floor, directions, start, **options):
    clauses = parse_directions(sentences(directions), floor.vocabulary)
    return listen(Model.shipped(), floor, clauses, start, **options)


@pytest.mark.parametrize(("start", "end", "directions"), EVERYDAY)
def test_everyday_wordings_on_a_map_of_ones_own(office, start, end, directions):
    start = Pose(*map(int, start.split(",")))
    if end == "error":
        with pytest.raises(StuckError):
            heard(office, directions, start)
    else:
        wanted = tuple(map(int, end.split(",")))
        assert heard(office, directions, start)[0].pose[: len(wanted)] == wanted


def test_each_sentence_gets_its_program_and_its_part_of_the_path(office):
    route = follow_route(office, "Turn right at the printer. Good luck! Walk two steps.", ENTRANCE)
    assert [step.program for step in route.steps] == [['until("printer")', 'turn("right")'], [], ["walk(2)"]]
    assert [step.path[-1] for step in route.steps] == [(2, 0, 180), (2, 0, 180), (2, 2, 180)]
    assert [bool(step.notes) for step in route.steps] == [False, True, False]
    assert len(route.path) == 6


@pytest.mark.parametrize(
    ("directions", "complaint"),
    [
        ("Walk to the printer. Go to the piano.", 'sentence 2, "Go to the piano": the map has no "piano"'),
        ("Walk nine steps.", "sentence 1, .*a wall is in the way after 8 steps"),
        ("Turn left. Walk forward.", "sentence 2, .*from 0,0 facing north, a wall is in the way"),
        ("Go straight to the sofa.", 'no "sofa" lies ahead'),
        ("Take the fourth right.", "not that many"),
        ("Biegen Sie links ab.", "says nothing about walking"),
    ],
)
def test_what_cannot_be_done_is_an_error_that_names_the_sentence(office, directions, complaint):
    with pytest.raises(RouteError, match=complaint):
        follow_route(office, directions, ENTRANCE)


@pytest.mark.parametrize(
    ("directions", "start", "complaint"),
    [
        ("Turn left.", Pose(1, 1, 0), "the start 1,1 is not on the map; the nearest place is 1,0"),
        ("Turn left.", Pose(0, 0, 45), "a heading is 0"),
        (" . ", ENTRANCE, "empty"),
        ("Turn left. " * 200, ENTRANCE, "at most 120"),
        ("x" * 5000, ENTRANCE, "at most 4000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused(office, directions, start, complaint):
    with pytest.raises(InputError, match=complaint):
        follow_route(office, directions, start)


def test_very_many_mentions_do_not_leave_the_speaker_without_a_chance(office):
    assert heard(office, "The plant, the sofa, the lift is " * 100, Pose(1, 0, 90))


def test_a_false_remark_is_noted(office):
    route = follow_route(office, "Walk two steps. The stairs should be behind you.", ENTRANCE)
    assert route.end.place == (2, 0)
    assert route.steps[1].notes == ['"stairs" is not where this puts it']


def test_only_the_pragmatic_listener_learns_from_a_later_remark_which_way_was_meant():
    floor = parse_map("hall 0,0 to 4,0\nhall 0,0 to 0,1\nhall 4,0 to 4,1\nat 0,1: piano\nat 4,1: harp")
    for thing, side, corner in [("piano", "left", (0, 0)), ("harp", "right", (4, 0))]:
        directions = f"Walk two steps. You should see the {thing} on your {side}."
        literal, pragmatic = (heard(floor, directions, Pose(2, 0), is_pragmatic=flag)[0] for flag in (False, True))
        assert literal.chance == pytest.approx(0.5, abs=0.1)
        assert pragmatic.pose.place == corner and pragmatic.chance > 0.7


def test_names_may_hold_the_words_of_directions_and_stay_text_in_the_program():
    floor = parse_map('hall 0,0 to 4,0: north corridor\nat 1,0: left luggage\nat 3,0: Café "1")')
    assert follow_route(floor, "Follow the north hallway to left luggage.", Pose(0, 0, 0)).end == (1, 0, 90)
    assert follow_route(floor, "Walk to café 1", ENTRANCE).steps[0].program == ['until("Café \\"1\\")")']


TABLES = (route_words.VERBS, route_words.CUES, route_words.DIRECTIONS, route_words.SHAPES, route_words.MARKS)
PHRASES = [phrase for table in TABLES for phrases in table.values() for phrase in phrases.split(", ")[:2]]
PHRASES += ["the plant", "the posters", "green carpet", "the piano", "two", "0", "2.5", "second", "last", "is"] * 2
PHRASES += [",", ".", "until", "on your left", "behind you", "it", "twice", "so", "the"] * 2


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PHRASES), max_size=12), st.sampled_from([(5, 2, 0), (0, 0, 90), (5, 4, -1)]))
def test_whatever_the_words_a_program_does_what_its_reading_says(office, words, start):
    try:
        courses = heard(office, " ".join(words), Pose(*start))
    except StuckError as error:
        assert error.pose.place in office.places
        return
    for course in courses:
        walker = Walker(office, Pose(*start))
        for reading in course.readings:
            for call in reading.calls:
                walker.perform(call.name, call.given, dict(call.named))
            assert walker.pose == reading.end
