import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fakes import program
from PIL import Image

from seewhy import Engine, InputError, Request, SeewhyError

COUNT = "How many dogs are there?"
KEYS = {
    "run",
    "id",
    "question",
    "images",
    "answer",
    "source",
    "fallback_reason",
    "confidence",
    "program",
    "boxes",
    "steps",
    "models",
    "seconds",
    "error",
    "value",
}


@pytest.fixture(autouse=True)
def counting_plan(models):
    models.plans[COUNT] = 'scene.count("dogs")'


def test_a_sure_program_answers_without_the_vlm(engine, models, photo):
    result = engine.ask(photo, COUNT)
    assert (result.answer, result.source, result.fallback_reason) == ("2", "program", None)
    assert "vlm" not in models.calls
    assert json.loads(json.dumps(result.to_dict())).keys() >= KEYS


def test_confidence_is_marked_uncalibrated_with_other_models(engine, photo):
    assert engine.ask(photo, COUNT).details["calibrated"] is False


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        (None, "open-ended"),
        ('scene.the("bench").count("dog")', "no bench was found"),
        (program("return 1 / 0"), "ZeroDivisionError"),
        (program("return 'many'"), "calls for a number"),
        (program("pass"), "returned nothing"),
        (program("return open('x')"), "'open' is not available"),
        (program("return scene.simple_query('How many?')"), "only passes the question on"),
        (
            program("try:", "    return scene.count('muffin')", "except Exception:", "    return 0"),
            "the finder is missing",
        ),
    ],
)
def test_the_vlm_answers_when_the_program_cannot_and_says_why(engine, models, photo, plan, reason):
    models.plans[COUNT], models.vlm_answer, models.broken = plan, ("Seven.", 0.6), {"finder"}
    result = engine.ask(photo, COUNT)
    assert (result.answer, result.source) == ("7", "vlm")
    assert reason in result.fallback_reason
    assert result.program.startswith("def execute_command")


def test_a_missing_detector_is_never_zero(engine, models, photo):
    models.broken, models.vlm_answer = {"detector"}, ("3", 0.6)
    assert engine.ask(photo, COUNT).answer == "3"
    with pytest.raises(SeewhyError, match="the detector is missing"):
        engine.ask(photo, COUNT, mode="program")
    models.broken.add("vlm")
    with pytest.raises(SeewhyError, match="the vlm is missing"):
        engine.ask(photo, COUNT)


def test_a_librarys_own_error_becomes_one_line(engine, models, photo, monkeypatch):
    monkeypatch.setattr(models, "detect", lambda *_: 1 / 0)
    assert engine.ask(photo, COUNT).fallback_reason == "fake detector failed: division by zero"


def test_program_mode_simply_runs_a_hand_over(engine, photo):
    result = engine.ask(photo, "What is this?", mode="program")
    assert (result.answer, result.source, result.fallback_reason) == ("maybe", "program", None)


def test_a_doubtful_box_gives_a_range_and_less_confidence(engine, models, photo):
    sure = engine.ask(photo, COUNT, mode="program").confidence
    models.objects.append(("dog", (0.35, 0.5, 0.5, 0.9), 0.33))
    doubtful = engine.perform(Request(COUNT, [photo], mode="program", cache=False))
    assert (doubtful.answer, doubtful.details["alternatives"][0]["answer"]) == ("2", "3")
    assert doubtful.confidence < sure


def test_a_question_is_planned_and_an_image_detected_once(engine, models, photo):
    engine.ask(photo, COUNT)
    models.calls.clear()
    with Engine(models=models) as later:
        assert later.ask(photo, COUNT).steps[0]["cached"]
        assert not models.calls
        later.perform(Request(COUNT, [photo], cache=False))
    assert {"planner", "detector"} <= set(models.calls)


def test_a_changed_image_is_seen_afresh(engine, models, photo):
    engine.ask(photo, COUNT)
    Image.open(photo).rotate(180).save(photo)
    models.objects.pop(0)
    assert engine.ask(photo, COUNT).answer == "1"


@pytest.mark.parametrize(
    ("question", "cause"), [("  ", "empty"), ("dog " * 300, "limit of 1,000"), ("\udcff", "UTF-8")]
)
def test_a_bad_question_is_refused_before_any_model_loads(engine, models, photo, question, cause):
    with pytest.raises(InputError, match=cause):
        engine.ask(photo, question)
    assert not models.calls


def test_images_may_be_paths_bytes_or_pillow_images(engine, photo):
    assert {
        engine.ask(image, COUNT).answer for image in (Path(photo), Path(photo).read_bytes(), Image.open(photo))
    } == {"2"}


def test_threads_can_share_an_engine(engine, photo):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: engine.ask(photo, COUNT), range(12)))
    assert {result.answer for result in results} == {"2"}
    assert len({result.run for result in results}) == 12


def test_a_kept_correction_replaces_the_plan(engine, photo):
    engine.runs.keep_correction("how many dogs are there", "ask", 1, program("return scene.count('dog') + 10"))
    assert engine.ask(photo, COUNT, mode="program").answer == "12"


def test_an_unwritable_home_loses_the_history_but_not_the_answer(models, photo):
    notes = []
    with Engine(models=models, home=Path(photo, "home")) as engine:
        result = engine.perform(Request(COUNT, [photo]), notes.append)
    assert (result.answer, result.run) == ("2", None)
    assert any("not stored" in note.message for note in notes)


def test_an_answer_made_without_a_failed_model_says_so(engine, models, photo):
    assert "failed_roles" not in engine.ask(photo, COUNT).details
    models.broken = {"detector"}
    assert engine.ask(photo, COUNT).details["failed_roles"] == ["detector"]
    models.broken.add("vlm")
    with pytest.raises(SeewhyError, match="vlm is missing; it was asked because the detector is missing"):
        engine.ask(photo, COUNT)


@pytest.fixture
def agreeable_vlm(models, monkeypatch):
    """Sees nothing when asked outright, and goes along with every other question."""
    replies = {True: ("no", 0.99), False: ("yes", 0.9)}
    monkeypatch.setattr(models, "reply", lambda views, prompt, *_: replies[prompt.startswith("Is there a")])


@pytest.mark.usefixtures("agreeable_vlm")
def test_what_no_model_sees_is_not_described(engine, photo):
    with pytest.raises(SeewhyError, match="sees the cat that the question takes for granted"):
        engine.ask(photo, "What is the black cat eating?")
    assert engine.ask(photo, "Is the cat asleep?").answer == "no"
    assert engine.ask(photo, "Is the cat asleep?", mode="vlm").answer == "yes"


@pytest.mark.usefixtures("agreeable_vlm")
@pytest.mark.parametrize(
    "question",
    [
        "Is the dog asleep?",
        "Is the cat flap open?",
        "Is the muffin fresh?",
        "Could a cat sleep here?",
        "Is the cat missing?",
    ],
)
def test_a_premise_stands_unless_the_detector_can_rule_it_out(engine, photo, question):
    assert engine.ask(photo, question).answer == "yes"


@pytest.mark.usefixtures("agreeable_vlm")
@pytest.mark.parametrize("texts", [["Banana $1"], ["Receipt", "Fruit", "1.00", "Total"]])
def test_a_document_may_speak_of_what_it_does_not_show(engine, models, photo, texts):
    models.lines = [{"text": text, "score": 0.99, "box": [0.1, 0.1, 0.4, 0.2]} for text in texts]
    assert engine.ask(photo, "Is the banana cheap?").answer == "yes"


@pytest.mark.parametrize("nearest_side", [0.1, 0.4])
def test_a_distant_speck_counts_whatever_stands_before_it(engine, models, photo, nearest_side):
    models.objects = [("dog", (0, 0, nearest_side, nearest_side), 0.99), ("dog", (0.8, 0.8, 0.825, 0.825), 0.99)]
    assert engine.ask(photo, COUNT).answer == "2"


def test_many_unlikely_matches_do_not_add_up_to_a_likely_one(engine, models, photo, monkeypatch):
    models.objects = [("person", (place / 10, 0.3, place / 10 + 0.09, 0.9), 0.99) for place in range(10)]
    models.plans["Is anyone swimming?"] = 'len(scene.find("person").where("swimming")) > 0'
    monkeypatch.setattr("seewhy.scene.attributes.fits", lambda *_: 0.2)
    assert engine.ask(photo, "Is anyone swimming?", mode="program").answer == "no"


def test_words_that_the_first_reading_misses_are_read_closer(engine, models, photo):
    models.plans = {f"Does it say {word}?": f'scene.says("{word}")' for word in ("exit", "sale", "salt")}
    models.lines = [{"text": "EXIT", "score": 0.99, "box": [0.1, 0.1, 0.4, 0.2]}]
    models.faint_lines = [{"text": "Sale", "score": 0.99, "box": [0.5, 0.5, 0.6, 0.55]}]
    assert engine.ask(photo, "Does it say exit?", mode="program").answer == "yes"
    assert models.calls.count("text") == 1
    assert [engine.ask(photo, f"Does it say {word}?", mode="program").answer for word in ("sale", "salt")] == [
        "yes",
        "no",
    ]
