import pytest

from seewhy.language.plain_forms import plain_form


@pytest.mark.parametrize(
    ("question", "expression", "is_common"),
    [
        ("How many potted plants are there?", 'count("potted plant")', True),
        ("how many people are in this photo", 'count("person")', True),
        ("Are there more than 05 people?", 'count("person") > 5', True),
        ("There are no more than zero wine glasses.", 'count("wine glass") <= 0', True),
        ("There are fewer than two handbags.", 'count("handbag") < 2', True),
        ("Is there an orange in the image?", 'exists("orange")', True),
        ("no teakettles", 'not exists("teakettle")', False),
        ("How many floors?", 'count("floor")', False),
    ],
)
def test_a_plain_form_around_a_bare_noun_is_read(question, expression, is_common):
    assert plain_form(question, "ask") == (expression, is_common)


@pytest.mark.parametrize(
    "question",
    [
        "How many red cars are there?",
        "How many dogs sleep?",
        "Is there a dog on the bed?",
        'Is there a "cat"?',
        "the dog",
    ],
)
def test_anything_more_is_left_to_the_planner(question):
    assert plain_form(question, "ask") is None


def test_locate_takes_only_the_bare_noun():
    assert plain_form("the hot dog", "locate").expression == 'the("hot dog")'
    assert plain_form("the left dog", "locate") is None
