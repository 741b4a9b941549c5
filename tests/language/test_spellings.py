import pytest

from seewhy.language.spellings import spelled_out


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What's the colour?", "what is the color"),
        ("Please, who’s there", "Who is there, please?"),
        ("They're red.", "they are  red"),
        ("¿Hay un gato?", "hay un gato"),
        ("Does it say “Stop”?", 'does it say "stop"'),
    ],
)
def test_spellings_of_one_question_agree(one, other):
    assert spelled_out(one) == spelled_out(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Is it red?", "Isn't it red?"),
        ("Is the total 1,5?", "Is the total 15?"),
        ("Does it say please?", "Does it say?"),
        ('Does it say "it\'s open"?', 'Does it say "it is open"?'),
        ("Is the dog's bowl full?", "Is the dog is bowl full?"),
    ],
)
def test_different_questions_stay_apart(one, other):
    assert spelled_out(one) != spelled_out(other)
