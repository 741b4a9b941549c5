"""Questions that offer choices."""

import json

import pytest

from seewhy import Capabilities, Request
from seewhy.batch.questions import read_questions
from seewhy.language.choices import meant_by
from seewhy.language.parsing import parse

COUNT = "How many dogs are there?"


@pytest.fixture
def choose(engine, models, photo):
    models.plans |= {COUNT: 'scene.count("dogs")', "Is there a dog?": 'scene.exists("dog")'}
    return lambda question, choices, **fields: engine.perform(
        Request(question, [photo], options={"choices": choices}, **fields)
    )


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("Which way? Options: left, front-left, back.", ("left", "front-left", "back")),
        ("Which pet?\nA. a cat\nB. a small dog\nAnswer with the letter.", ("a cat", "a small dog")),
        ("What is it? (a) cat (b) dog, or (c) fox", ("cat", "dog", "fox")),
        ("What colour is the car: red, green or blue?", ("red", "green", "blue")),
        ("What colour is it? Choose from: red | blue", ("red", "blue")),
        ("How many? Choices: 1, 2, 3 or more", ("1", "2", "3 or more")),
        ('Does the sign say "Options: tea, coffee"?', ()),
        ("Question: is there a cat or a dog?", ()),
        ("How many people? Count men or women.", ()),
        ("What is it? Answer with a single word or phrase.", ()),
    ],
)
def test_choices_are_read_from_the_question(question, offered):
    assert parse(question).offered == offered


@pytest.mark.parametrize(
    ("answer", "choices", "meant"),
    [
        ("2", ["One", "Two"], "Two"),
        ("23", ["10", "20", "30"], "20"),
        ("about 23", ["10", "20", "30"], "20"),
        ("9", ["1-3", "4 to 6", "7+"], "7+"),
        ("yes", ["True", "False"], "True"),
        ("gray", ["grey", "red"], "grey"),
        ("left", ["front-left", "left"], "left"),
        ("red", ["dark red", "light red"], None),
        ("red", ["not red", "green"], None),
        ("yes", ["open", "shut"], None),
    ],
)
def test_an_answer_means_one_choice_or_none(answer, choices, meant):
    assert meant_by(answer, choices) == meant


def test_a_programs_answer_comes_in_the_askers_spelling(choose, engine, photo):
    counted, checked = choose(COUNT, ["None", "Two", "Five"]), choose("Is there a dog?", ["True", "False"])
    assert (counted.answer, counted.source, checked.answer, checked.value) == ("Two", "program", "True", True)
    assert engine.ask(photo, f"{COUNT} Options: 1-3, 4-6.").answer == "1-3"


@pytest.mark.parametrize("scores_answers", [False, True])
def test_the_vlm_chooses_if_the_programs_answer_is_no_choice(choose, models, scores_answers):
    models.capabilities["vlm"] = Capabilities(scores_answers=scores_answers)
    models.vlm_answer, models.vlm_chances = ("I see a few.", None), {"A few": 0.8}
    result = choose(COUNT, ["Lots", "A few"])
    assert (result.answer, result.source) == ("A few", "vlm")
    assert "one of the choices" in result.fallback_reason


def test_an_answer_outside_the_choices_is_an_error(choose):
    assert "none of the choices" in choose("What is this?", ["cat", "dog"]).error["message"]
    assert "one of the choices" in choose(COUNT, ["cat", "dog"], mode="program").error["message"]


@pytest.mark.parametrize("choices", [["cat"], ["cat", " Cat"], "a,b", [str(n) for n in range(101)], ["a", "b" * 201]])
def test_bad_choices_are_refused_before_any_model_loads(choose, models, choices):
    assert (choose(COUNT, choices).error_kind, models.calls) == ("input", [])


@pytest.mark.parametrize(
    ("cell", "choices"),
    [
        (["a", 0], ["a", "0"]),
        ("['red, dark', 'blue']", ["red, dark", "blue"]),
        ("red, dark|blue", ["red, dark", "blue"]),
        ({"A": "red", "B": "blue"}, ["red", "blue"]),
        ("purple", None),
        (None, None),
    ],
)
def test_a_column_gives_the_choices(tmp_path, cell, choices):
    (tmp_path / "q.jsonl").write_text(json.dumps({"image": "a.jpg", "question": "What?", "possible_answers": cell}))
    [row] = read_questions(tmp_path / "q.jsonl")
    assert row.request("auto").options.get("choices") == choices
