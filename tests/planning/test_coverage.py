import pytest

from seewhy.planning.bundled import coverage, writing
from seewhy.planning.formatting import as_program


@pytest.mark.parametrize(
    ("question", "planned", "sought"),
    [
        ('Is "Show Bus" on the bus?', "bus", "show bus"),
        ("Does it say 'Joe & Sons'?", "sons", "joe sons"),
        ('Does the "busy" one say bus?', "bus", "bus"),
        ('Does it say "a\\b\') + (1"?', "b", "a b 1"),
    ],
)
def test_a_quotation_is_sought_whole(question, planned, sought):
    assert writing.completed(question, f'scene.says("{planned}")') == f'scene.says("{sought}")'


@pytest.mark.parametrize(
    ("question", "expression", "missing"),
    [
        ("is the bus neither blue nor green", 'not scene.the("bus").matches("blue", "green")', ["neither"]),
        ("there is neither a cat nor a dog", 'not scene.exists("cat") and not scene.exists("dog")', []),
        ("is the route number above 50", 'scene.says("50")', ["above"]),
        ("what does the yellow sign say", 'scene.find("sign").where("yellow").one().color()', ["say"]),
        ("what is the number of this bus", 'scene.count("this bus")', ["this"]),
        ("does it say over 18 only", 'scene.says("over 18 only")', []),
        ("the green sign does not say stop", 'not scene.says("stop")', ["green"]),
    ],
)
def test_a_plan_must_account_for_its_question(question, expression, missing):
    assert coverage.left_out(question, expression) == missing


@pytest.mark.parametrize(
    ("word", "seen", "answer"), [("stop", "green", "yes"), ("stop", "red", "no"), ("shop", "green", "no")]
)
def test_words_on_one_sign_need_both_the_reader_and_the_vlm(engine, models, photo, word, seen, answer):
    models.lines, models.vlm_answer = [{"text": "STOP", "score": 0.99, "box": [0.1, 0.1, 0.4, 0.2]}], (seen, 0.4)
    question = f'Does the green sign say "{word}"?'
    models.plans[question] = as_program(writing.completed(question, f'scene.says("{word}")'), 1)
    result = engine.ask(photo, question, mode="program")
    assert result.answer == answer
    assert (result.confidence <= 0.4) == (word == "stop")
