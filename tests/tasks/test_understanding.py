"""Other languages, and follow-ups."""

import pytest

from seewhy import Capabilities, Engine, InputError, Request
from seewhy.batch.questions import Row
from seewhy.batch.scoring import is_right

ENGLISH = "Is there a dog?"


@pytest.fixture(autouse=True)
def plans(models):
    models.plans = {ENGLISH: 'exists("dog")', "How many cups?": 'count("cup")'}
    models.translation = (ENGLISH, 0.5)


@pytest.mark.parametrize(
    ("question", "answer"), [("¿Hay un perro?", "sí"), ("Gibt es einen Hund?", "ja"), ("有狗吗？", "是")]
)
def test_yes_comes_back_in_the_askers_language_with_the_same_value(engine, photo, question, answer):
    result = engine.ask(photo, question)
    assert (result.answer, result.value, result.details["understood_as"]) == (answer, True, ENGLISH)
    assert result.confidence == pytest.approx(engine.ask(photo, ENGLISH).confidence / 2, abs=0.001)
    assert is_right(Row(1, "", answers=["yes"]), result)


def test_the_vlm_gets_the_question_in_english(engine, models, photo):
    engine.ask(photo, "¿Hay un perro?", mode="vlm")
    assert models.prompts[0].startswith(ENGLISH)


def test_english_needs_no_translator(engine, models, photo):
    assert "understood_as" not in engine.ask(photo, ENGLISH).details
    assert "translator" not in models.calls


def test_a_language_that_no_model_reads_is_an_error_that_names_it(engine, models, photo):
    with pytest.raises(InputError, match="Korean"):
        engine.ask(photo, "사진에 개가 있습니까?")
    assert not models.calls


def test_a_named_vlm_may_read_another_language_itself(models, photo):
    models.capabilities["vlm"] = Capabilities()
    with Engine(models=models, vlm="openai:strong") as engine:
        assert engine.ask(photo, "사진에 개가 있습니까?").source == "vlm"


def test_a_correction_kept_for_a_foreign_question_is_still_used(engine, photo):
    engine.runs.keep_correction("¿Hay un perro?", "ask", 1, "def execute_command(image):\n    return 'dos'\n")
    assert engine.ask(photo, "¿Hay un perro?").answer == "dos"


def test_a_follow_up_is_answered_as_understood(engine, models, photo):
    models.follow_ups = {("and cups?", "How many dogs?", "2"): "How many cups?"}
    result = engine.perform(
        Request("and cups?", [photo], options={"earlier": {"question": "How many dogs?", "answer": "2"}})
    )
    assert (result.question, result.details["understood_as"], result.value) == ("and cups?", "How many cups?", 1)
