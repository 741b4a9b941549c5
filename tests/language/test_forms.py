import pytest

from seewhy.language.parsing import parse


@pytest.mark.parametrize("question", ["Am I flying business class?", "Had it shipped?", "Must I sign?"])
def test_every_auxiliary_opens_a_yes_or_no_question(question):
    assert parse(question).is_binary


def test_am_may_be_a_time_of_day():
    assert not parse("AM or PM?").is_binary
