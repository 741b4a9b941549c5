"""Every wording reads one set of objects, which other models may revise but never override."""

import numpy as np
import pytest
from fakes import FakeModels
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from seewhy import Detections, Engine, Request

COUNT = "How many dogs are there?"
THIRD_DOG = (0.35, 0.5, 0.5, 0.9)
CHANCES = st.floats(0.03, 0.99)
WORDINGS = {
    ("ask", "Is there one?"): ('scene.exists("{noun}")', lambda count, _: count > 0),
    ("ask", "There are none."): ('not scene.exists("{noun}s")', lambda count, _: count == 0),
    ("ask", "Are there exactly so many?"): ('scene.count("{noun}") == {number}', lambda count, number: count == number),
    ("ask", "Are there more?"): ('scene.count("{noun}s") > {number}', lambda count, number: count > number),
    ("ask", "Are there fewer?"): ('len(scene.find("{noun}")) < {number}', lambda count, number: count < number),
    ("filter", "There are some."): ('scene.count("{noun}") >= 1', lambda count, _: count > 0),
    ("locate", "the one"): ('scene.the("{noun}")', lambda count, _: count > 0),
    ("locate", "the nth"): ('scene.find("{noun}").pick("leftmost", {number})', lambda count, number: count >= number),
}


@pytest.fixture
def ask(engine, models, photo):
    def ask(question, expression, task="ask", mode="auto"):
        models.plans[question] = expression
        return engine.perform(Request(question, [photo], task, mode))

    return ask


def test_no_wording_contradicts_another(photo):
    models = FakeModels()

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(
        noun=st.sampled_from(["dog", "kid", "pet", "muffin"]),
        scores=st.lists(CHANCES, max_size=6),
        seen=st.tuples(st.sampled_from(["yes", "no"]), st.floats(0.5, 0.99)),
        counted=st.integers(0, 7),
        number=st.integers(1, 4),
        order=st.permutations(list(WORDINGS)),
    )
    def agree(noun, scores, seen, counted, number, order):
        boxes = [((place / 7, 0.2, place / 7 + 0.1, 0.8), score) for place, score in enumerate(scores)]
        models.objects = [("person" if noun == "kid" else "dog", *box) for box in boxes]
        models.others = [(noun, *box) for box in boxes[::2]]
        models.vlm_answer, models.vlm_answers = seen, {"How many": (str(counted), 0.9)}
        models.yes_chances = {"Is there": seen[1] if seen[0] == "yes" else 1 - seen[1]}

        def perform(task, words, expression, mode="auto"):
            models.plans[words] = expression.format(noun=noun, number=number)
            return engine.perform(Request(words, [photo], task, mode, cache=False, record=False))

        answers = {key: perform(*key, WORDINGS[key][0]) for key in order}
        count = perform("ask", "How many?", 'scene.count("{noun}s")').value
        assert perform("ask", "How many?", 'scene.count("{noun}s")', "program").value == count
        for (task, words), result in answers.items():
            holds = bool(result.boxes) if task == "locate" else result.value
            assert holds is WORDINGS[task, words][1](count, number), words

    with Engine(models=models) as engine:
        agree()


@pytest.mark.parametrize(("seen", "count"), [("yes", 1), ("no", 0)])
def test_the_answerer_settles_a_faint_box_for_every_question(ask, models, seen, count):
    models.objects.append(("cat", (0.0, 0.0, 0.2, 0.3), 0.2))
    models.yes_chances = {"a cat": 0.99 if seen == "yes" else 0.01}
    assert ask("Any cat?", 'scene.exists("cat")').answer == seen
    assert ask("How many cats?", 'scene.count("cats")').value == count
    assert len(ask("the cat", 'scene.the("cat")', "locate").boxes) == count


@pytest.mark.parametrize(
    ("expression", "lefts"),
    [
        ('scene.count("dog")', [20, 120]),
        ('len(scene.find("dog").at("right"))', [120]),
        ('scene.count("dog") + scene.count("cup")', [20, 120, 80]),
        ('scene.count("dog") - scene.count("cup")', []),
    ],
)
def test_a_count_comes_with_the_boxes_that_were_counted(ask, expression, lefts):
    assert [box[0] for box in ask("How many?", expression).boxes] == lefts


def test_the_vlm_cannot_override_a_count(ask, models):
    models.objects.append(("dog", THIRD_DOG, 0.33))
    models.vlm_answer = ("9", 0.9)
    result = ask(COUNT, 'scene.count("dogs")')
    assert (result.answer, result.source) == ("2", "program")


def test_two_exact_counts_are_never_both_likely(ask, models):
    models.objects.append(("dog", THIRD_DOG, 0.35))
    claims = [ask(f"There are exactly {number} dogs.", f'scene.count("dogs") == {number}') for number in (2, 3)]
    assert sorted(claim.answer for claim in claims) == ["no", "yes"]
    assert max(claim.confidence for claim in claims) < 0.8


def test_a_second_look_revises_a_doubtful_count_for_every_question(ask, models, monkeypatch):
    first_look, detect = [*models.objects, ("dog", THIRD_DOG, 0.34)], models.detect

    def detect_more_when_closer(image, closer):
        models.objects = [*first_look, ("dog", THIRD_DOG, 0.9)] if closer else first_look
        return detect(image)

    monkeypatch.setattr(models, "detect", detect_more_when_closer)
    assert ask("Are there more than two dogs?", 'scene.count("dogs") > 2').answer == "yes"
    assert sum(box["kept"] for box in ask(COUNT, 'scene.count("dogs")').steps[0]["boxes"]) == 3


def test_the_answerer_is_not_asked_about_a_box_that_it_could_not_tip(ask, models):
    models.objects.append(("cat", (0.0, 0.0, 0.2, 0.3), 0.09))
    result = ask("Any cat?", 'scene.exists("cat")')
    assert result.answer == "no"
    assert result.steps[0]["boxes"]
    assert "answerer" not in models.calls


def test_a_finder_looks_again_at_a_padded_mirror_image(ask, models, monkeypatch):
    squeezed = Detections.of([(0.1, 0.2, 0.2, 0.6), (0.4, 0.2, 0.5, 0.6)], [0.9, 0.34])
    padded = Detections.of([(x, 0.35, x + 0.1, 0.55) for x in (0.8, 0.5, 0.2)], [0.9, 0.8, 0.8])
    monkeypatch.setattr(models, "encode", lambda image: np.array([image.width == image.height]))
    monkeypatch.setattr(models, "find", lambda is_square, name: padded if is_square else squeezed)
    boxes = ask("How many muffins?", 'scene.count("muffins")').steps[0]["boxes"]
    assert [box["box"] for box in boxes if box["kept"]] == [[x, 20, x + 20, 60] for x in (20, 80, 140)]


def test_a_finders_boxes_are_kept_for_the_next_question(ask, models):
    models.others = [("muffin", (0.1, 0.2, 0.2, 0.6), 0.9)]
    assert ask("How many muffins?", 'scene.count("muffins")').value == 1
    models.calls.clear()
    assert ask("Are there two muffins?", 'scene.count("muffins") == 2').value is False
    assert "finder" not in models.calls


@pytest.mark.parametrize("seen_by", ["objects", "others"])
def test_a_question_about_places_takes_a_faint_box_for_what_it_presupposes(ask, models, seen_by):
    getattr(models, seen_by).append(("cat", (0.0, 0.0, 0.2, 0.3), 0.06))
    models.yes_chances, models.vlm_answer = {"Is there a cat": 0.7, "left": 0.01}, ("no", 0.9)
    result = ask("Is the cat left of the cup?", 'scene.the("cat").is_related("left of", scene.the("cup"))')
    assert (result.answer, result.source) == ("yes", "program")
    assert result.confidence <= 0.6
    assert ask("Any cat?", 'scene.exists("cat")').answer == "no"
    assert not ask("the cat", 'scene.the("cat")', "locate").boxes


def test_what_the_answerer_denies_too_is_not_presupposed(ask, models):
    models.objects.append(("cat", (0.0, 0.0, 0.2, 0.3), 0.06))
    models.yes_chances, models.vlm_answer = {"": 0.01}, ("no", 0.9)
    result = ask("Is the cat left of the cup?", 'scene.the("cat").is_related("left of", scene.the("cup"))')
    assert (result.answer, result.source) == ("no", "vlm")


def test_a_finders_silence_alone_is_never_no(ask, models):
    models.yes_chances = {"snow": 0.99}
    assert ask("Is there snow?", 'scene.exists("snow")').answer == "yes"
    models.broken = {"answerer"}
    assert ask("Is there grass?", 'scene.exists("grass")', mode="program").error_kind == "out_of_reach"


def test_a_wider_noun_includes_what_the_detector_sees(ask):
    assert ask("How many animals?", 'scene.count("animals")').answer == "2"


def test_a_noun_as_a_description_reads_that_nouns_set(ask):
    assert ask("How many things are no dog?", 'len(scene.find("object").where_not("dog"))').answer == "1"


def test_locate_is_no_surer_than_that_the_thing_is_there(ask, models):
    models.objects.append(("cat", (0.0, 0.0, 0.2, 0.3), 0.45))
    faint, sure = (ask(f"the {noun}", f'scene.the("{noun}")', "locate") for noun in ("cat", "cup"))
    assert faint.boxes
    assert faint.confidence <= faint.steps[0]["boxes"][0]["score"] < 0.7
    assert faint.confidence < sure.confidence


def test_locate_prefers_the_prominent_one_of_crops_that_match_alike(engine, models, photo):
    models.objects = [("cup", (0.1, 0.1, 0.15, 0.2), 0.99), ("dog", (0.1, 0.3, 0.45, 0.9), 0.98)]
    assert engine.perform(Request("the red one", [photo], "locate")).boxes[0] == [20, 30, 90, 90]


def test_words_that_point_need_not_exclude_anything(ask):
    assert ask("the cup that is not green", 'scene.find("cup").where_not("green").one()', "locate").boxes


def noise(*shape):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8))


@pytest.mark.parametrize(
    "image",
    [Image.new("RGB", (320, 240), "white"), Image.new("RGB", (320, 240)), noise(240, 320, 3), noise(600, 800)],
    ids=["white", "black", "noise", "grey noise"],
)
def test_nothing_is_seen_in_a_blank_or_noise_image(engine, models, tmp_path, image):
    image.save(path := str(tmp_path / "empty.jpg"))
    models.vlm_answer, models.plans[COUNT] = ("rabbit", 0.9), 'scene.count("dogs")'
    assert engine.ask(path, COUNT).answer == "0"
    for task, options in {"ask": {}, "classify": {"labels": ["cat", "rabbit"]}, "describe": {}}.items():
        assert engine.perform(Request("What animal is this?", [path], task, options=options)).error_kind == "not_found"
    assert engine.perform(Request("", [path], "caption")).answer.startswith("The image")
    models.vlm_answer = ("yes", 0.9)
    assert [engine.ask(path, question).answer for question in ("Is she smiling?", "Is it blank?")] == ["no", "yes"]
    models.vlm_answer = ("gray", 0.9)
    assert engine.ask(path, "What color is this?").answer == "gray"


def test_one_small_word_on_a_page_is_not_blank(engine, models):
    page = Image.new("RGB", (1600, 2000), "white")
    ImageDraw.Draw(page).text((900, 1500), "Hi", "gray")
    models.vlm_answer = ("a page", 0.9)
    assert engine.ask(page, "What is this?").answer == "a page"
