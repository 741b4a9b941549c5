import pytest

from seewhy.evidence.worlds import WORLD_COUNT, World


@pytest.mark.parametrize("chance", [0, 0.25, 0.5, 0.9, 1])
def test_an_event_holds_in_its_share_of_the_worlds(chance):
    share = sum(World(index).holds(chance, "event") for index in range(1, WORLD_COUNT)) / (WORLD_COUNT - 1)
    assert share == pytest.approx(chance, abs=0.03)


def test_the_first_world_is_the_likeliest():
    world = World(0)
    assert (world.holds(0.6, "a"), world.holds(0.4, "b"), world.choose([1, 3, 2], "c"), world.surprise) == (
        True,
        False,
        1,
        0,
    )


def test_every_candidate_is_considered():
    assert {World(index).choose([1, 3, 2], "the bench") for index in range(WORLD_COUNT)} == {0, 1, 2}
