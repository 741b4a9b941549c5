import pytest

from seewhy.planning.bundled.order import in_the_order_asked
from training.planner.pairs import written_examples

BUS = 'video.when(lambda f: f.exists("bus"))'
VAN = 'video.when(lambda f: len(f.find("van").where("red")) > 0)'


@pytest.mark.parametrize("question", ["Does the bus come before the red van?", "Do red vans arrive after the bus?"])
def test_swapped_events_are_put_right(question):
    right = f"{BUS}.starts_before({VAN})"
    assert in_the_order_asked(f"{VAN}.starts_before({BUS})", question) == right
    assert in_the_order_asked(right, question) == right


def test_no_taught_label_is_changed():
    assert [one for one in written_examples() if in_the_order_asked(one.label, one.question) != one.label] == []
