import pytest

from seewhy.core.errors import InputError
from seewhy.routes.floor import Pose
from seewhy.routes.following import follow_route
from seewhy.routes.map_files import parse_map, read_map

XML = """<?xml version="1.0"?>
<map name="Two halls">
  <nodes><node x="0" y="0" item=""/><node x="1" y="0" item="hatrack"/><node x="1" y="1" item="harp"/></nodes>
  <edges>
    <edge node1="0,0" node2="1,0" wall="fish" floor="flower"/>
    <edge node1="1,0" node2="1,1" wall="tower" floor="marble"/>
  </edges>
</map>"""


def test_a_hall_can_be_walked_both_ways_and_joins_those_it_crosses():
    floor = parse_map("hall 2,1 to 0,1: the red carpet, posters # long\nhall 1,0 to 1,2\nat 1,1: a fountain")
    assert floor.halls[Pose(0, 1, 90)] == floor.halls[Pose(1, 1, 270)] == ("red carpet", "posters")
    assert floor.here(Pose(1, 1, 0)) >= {"crossroads", "fountain", "red carpet"}


def test_xml_things_go_by_their_own_names_and_by_what_people_call_them():
    route = follow_route(parse_map(XML), "Take the pink path to the coat rack. Face the marble hall.", Pose(0, 0, 90))
    assert route.end == Pose(1, 0, 180)
    assert route.steps[0].here == ["hat rack"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no halls"),
        ("hall 0,0 to 2,2", "line 1: a hall must run straight"),
        ("hall 0,0 to 0,0", "line 1: a hall must run straight"),
        ("\nhall 0,0 to two,0", "line 2: a place is two whole numbers"),
        ("corridor 0,0 to 2,0", "line 1: expected 'hall X,Y to X,Y"),
        ("hall 0,0 to 2,0\nhall 3,0 to 1,0", "line 2: two halls overlap at 2,0"),
        ("hall 0,0 to 2,0\nat 1,1: desk", "'desk' is at 1,1, where no hall runs"),
        ("hall 0,0 to 2,0\nalso desk: table", "'desk', which is not on the map"),
        ("hall 0,0 to 2,0: \x1b[31mred", "printable"),
        ("hall 0,0 to 2,0: East", "'East' is a direction"),
        ("hall 0,0 to 999999,0", "at most 100 steps across"),
        ("hall 0,0 to 1,0\nhall 500,0 to 501,0", "at most 100 steps across"),
        ("".join(f"hall 0,{y} to 99,{y}\n" for y in range(30)), "at most 2000 places"),
        (XML[:-20], "broken XML"),
        ("<html></html>", "no halls"),
        (XML.replace('node2="1,1"', 'node2="1,2"'), "edge 2: there is no node 1,2"),
        (XML.replace('x="0"', 'x="left"'), "a place is two whole numbers"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_map_is_refused_with_the_cause(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_map(text)


def test_a_file_that_is_no_map_is_named(samples, tmp_path):
    (tmp_path / "huge.txt").write_text("#" * (2 << 20))
    for path, complaint in [(samples / "cat.jpg", "not a map"), (tmp_path / "none", "no such file")]:
        with pytest.raises(InputError, match=f"{path.name}: {complaint}"):
            read_map(path)
    with pytest.raises(InputError, match="at most 1 MB"):
        read_map(tmp_path / "huge.txt")
