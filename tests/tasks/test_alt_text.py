import pytest
from PIL import Image, ImageDraw

from seewhy import Request


@pytest.fixture
def alt_text(engine, models, photo):
    def alt_text(sentence, image=photo, **settings):
        models.vlm_answers = {"Write": (sentence, 0.5), "Is there a": ("no", 0.99)}
        return engine.perform(Request("", [image], "caption", options={"purpose": "alt"}, **settings))

    return alt_text


@pytest.mark.parametrize(
    "sentence",
    ["Two dogs play.", "A dog plays.", "Three dogs play.", "A double-coated dog waits by a cat flap."],
)
def test_the_vlms_sentence_is_kept_and_what_it_leaves_out_added(alt_text, models, sentence):
    models.objects[2] = ("cup", (0.35, 0.1, 0.55, 0.4), 0.999)
    assert alt_text(sentence).answer == f"{sentence} Also in view: a cup."


def test_a_guess_about_someones_body_is_left_out(alt_text):
    assert alt_text("An overweight jogger with two dogs.").answer.startswith("A jogger with two dogs.")


def test_a_count_that_is_ruled_out_is_put_right(alt_text):
    assert alt_text("Five dogs play.").answer.startswith("Two dogs play.")


def test_a_sentence_about_what_no_model_sees_is_dropped(alt_text):
    result = alt_text("A cat sleeps.")
    assert ("cat" in result.answer, "dogs" in result.answer) == (False, True)
    assert result.details["rejected"] == "A cat sleeps."


@pytest.mark.parametrize(("written", "ending"), [("EXIT", 'a sign that says "Exit".'), ("", "a sign.")])
def test_a_quotation_stays_only_if_it_is_written_there(alt_text, models, written, ending):
    models.objects, models.lines = [], [{"text": written, "score": 0.99, "box": [0.1, 0.1, 0.3, 0.2]}]
    assert alt_text('A door under a sign that says "Exit".').answer == f"A door under {ending}"


def test_an_object_that_the_sentence_calls_something_else_is_not_added(alt_text, models):
    models.objects = [("cat", (0.05, 0.1, 0.45, 0.9), 0.999)]
    assert alt_text("A red panda.").answer == "A red panda."
    assert "Also in view: a cat" in alt_text("A tree.", cache=False).answer


def test_credits_small_print_and_words_already_said_are_not_quoted(alt_text, models):
    boxes = {
        "Lofthansa": [0.1, 0.1, 0.5, 0.2],
        "Gate 12": [0.1, 0.3, 0.5, 0.4],
        "serial 5512": [0.1, 0.5, 0.2, 0.51],
        "Photo by Ann": [0.6, 0.94, 0.9, 0.99],
    }
    models.objects, models.lines = [], [{"text": text, "score": 0.99, "box": box} for text, box in boxes.items()]
    assert alt_text("A Lufthansa jet.").answer == 'A Lufthansa jet. Text reads "Gate 12".'


def test_a_chart_is_described_by_its_kind_and_words(alt_text, models, tmp_path, monkeypatch):
    chart = Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(chart).rectangle((40, 80, 100, 160), "blue")
    chart.save(tmp_path / "chart.png")
    boxes = {
        "Sales by region": [0.2, 0.02, 0.8, 0.12],
        "120": [0.1, 0.3, 0.2, 0.36],
        "North": [0.1, 0.9, 0.3, 0.96],
        "South": [0.5, 0.9, 0.7, 0.96],
    }
    models.lines = [{"text": text, "score": 0.99, "box": box} for text, box in boxes.items()]
    embed = models.embed_text
    monkeypatch.setattr(models, "embed_text", lambda text: embed("red" * ("bar chart" in text)))
    result = alt_text("A rectangle.", str(tmp_path / "chart.png"))
    assert result.answer == 'A bar chart headed "Sales by region". Labels: North, South.'
    assert result.confidence < 1
