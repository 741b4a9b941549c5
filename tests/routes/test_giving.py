import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seewhy.core.errors import InputError
from seewhy.language.directions import parse_directions
from seewhy.language.route_tokens import sentences
from seewhy.routes.floor import Pose
from seewhy.routes.giving import describe_route, give_route, miscounts
from seewhy.routes.listening import RouteError, listen
from seewhy.routes.map_files import parse_map
from seewhy.routes.scoring import Model

NAMES = ["desk", "Room 7", "Dr. Wu's office", "back door", "east stairs", "first aid kit", "WC", "end table"]


@st.composite
def journeys(draw):
    """A ladder of halls with landmarks that repeat, a start and a goal."""
    rungs = draw(st.sets(st.integers(0, 6), min_size=1))
    text = "hall 0,0 to 6,0: main corridor\nhall 0,3 to 6,3\n" + "".join(f"hall {x},0 to {x},3\n" for x in rungs)
    places = st.sampled_from(sorted(parse_map(text).places))
    for (x, y), name in draw(st.dictionaries(places, st.sampled_from(NAMES), max_size=10)).items():
        text += f"at {x},{y}: {name}\n"
    return parse_map(text), Pose(*draw(places)), draw(places)


@given(journeys())
@settings(max_examples=50)
def test_the_listener_arrives_whichever_way_it_starts_facing(journey):
    floor, start, goal = journey
    words = describe_route(Model.shipped(), floor, start, goal)
    clauses = parse_directions(sentences(words), floor.vocabulary)
    for heading in (0, 90, 180, 270):
        assert listen(Model.shipped(), floor, clauses, start.facing(heading))[0].pose.place == goal, words


def test_the_literal_speaker_counts_where_the_pragmatic_one_names_a_landmark(office):
    assert give_route(office, Pose(0, 4, 0), (6, 4), is_pragmatic=False).directions == "Turn right and walk six steps."
    assert give_route(office, Pose(0, 4, 0), (6, 4)).directions == "Walk to the kitchen."


def test_a_count_that_nothing_can_replace_is_noted():
    route = give_route(parse_map("hall 0,0 to 9,0"), Pose(0, 0, 90), (4, 0))
    assert "four steps" in route.directions
    assert route.steps[0].notes == ["one who miscounts here will go astray"]


def test_miscounts_change_one_count_at_a_time(office):
    clauses = parse_directions(["Take the first right", "Take the second left", "Walk one step"], office.vocabulary)
    counts = [[c.count or c.mentions[0].nth for c in wrong if c.kind == "walk"] for wrong in miscounts(clauses)]
    assert counts == [[1, 1, 1], [1, 3, 1], [1, 2, 2]]


def test_goals_that_need_no_directions_or_have_none(office):
    assert give_route(office, Pose(5, 4), (5, 4)).directions == "You are already there."
    with pytest.raises(InputError, match="the goal 9,9 is not on the map"):
        give_route(office, Pose(0, 0, 0), (9, 9))
    with pytest.raises(RouteError, match="no halls lead from 0,0 to 1,2"):
        give_route(parse_map("hall 0,0 to 1,0\nhall 0,2 to 1,2"), Pose(0, 0, 0), (1, 2))
