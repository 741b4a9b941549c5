import pytest

from seewhy.language import wording
from seewhy.language.answers import normalised
from seewhy.language.parsing import parse


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("How many dogs?", "number"),
        ("Could you count the cups?", "number"),
        ("Could you please count the players? Thanks!", "number"),
        ("Two planes or one?", "number"),
        ("Are there 2 red cups, or 3?", "number"),
        ("What is the difference between the number of cats and dogs?", "number"),
        ("Are there two or three people?", "yes_no"),
        ("Are there two cats or one dog?", "yes_no"),
        ("Is there a cat or a dog?", "yes_no"),
        ("Are there 3 or more people?", "yes_no"),
        ("Please tell me if the door is open", "yes_no"),
        ("Tell me if the man, who is tall, has a hat", "yes_no"),
        ("If she falls, will she get wet?", "yes_no"),
        ("If I cancel today, what do I owe?", "open"),
        ("The cat is on the mat.", "statement"),
        ('Does the board say "what happens next"?', "yes_no"),
        ("The cover says 'how many miles'.", "statement"),
        ('"How many dogs?"', "number"),
        ("Two dogs chase a ball.", "statement"),
        ("Is the door open or closed?", "open"),
        ("Are there more cats or more dogs?", "open"),
        ("The truck is which color", "open"),
        ("Can you describe this?", "long"),
        ("¿Qué hay en la foto?", "open"),
    ],
)
def test_the_form_of_answer_follows_the_wording(question, form):
    assert parse(question).form == form


def test_a_negative_question_is_planned_as_the_positive_one():
    assert wording.normalise("Aren't there any cats?") == "are there any cats"


def test_either_or_questions_give_their_options():
    assert list(parse("Is the lamp to the left or to the right of the bed?").choices) == ["left", "right"]
    assert list(parse("Is the door open or closed?").choices) == ["open", "closed"]
    assert list(parse("Is there a cat or a dog?").choices) == []


@pytest.mark.parametrize(
    ("given", "same"), [("Two.", "2"), ("The dog", "dog"), ("1,000", "1000"), ("3.0", "3"), ("A", "a")]
)
def test_answers_are_compared_the_vqa_way(given, same):
    assert normalised(given) == same


def test_normalising_keeps_signs_and_decimals():
    assert len({normalised(text) for text in ("-1", "1", "1.5", "15")}) == 4
