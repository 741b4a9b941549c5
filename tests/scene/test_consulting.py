"""The answerer and the VLM together."""

from dataclasses import replace

import pytest
from fakes import program
from PIL import Image, ImageDraw

from seewhy import Capabilities

WHAT = "What is on the table?"


@pytest.fixture(autouse=True)
def small_vlm(models):
    models.capabilities["vlm"] = Capabilities(0.5, scores_answers=True)
    models.quick_answers, models.vlm_answer = [("vase", 0.9)], ("Lamp.", 0.6)


def test_a_sure_answerer_spares_the_vlm(engine, models, photo):
    result = engine.ask(photo, WHAT)
    assert (result.answer, "vlm" in models.calls, "vlm" in result.models) == ("vase", False, False)


def test_an_answer_that_both_find_likely_beats_each_ones_favourite(engine, models, photo):
    models.quick_answers, models.vlm_chances = [("vase", 0.3), ("jug", 0.2)], {"lamp": 0.6, "jug": 0.3}
    assert engine.ask(photo, WHAT).answer == "jug"


def test_the_vlm_may_read_what_the_answerer_only_guesses(engine, models, photo):
    models.quick_answers, models.vlm_answer, models.vlm_chances = [("10", 0.5)], ("47", 0.9), {"47": 0.9}
    assert engine.ask(photo, "What number is on his shirt?").answer == "47"


@pytest.mark.parametrize(("chance", "expected"), [(0.95, "yes"), (0.6, "no")])
def test_the_vlm_overturns_only_an_unsure_yes(engine, models, photo, chance, expected):
    models.yes_chances, models.vlm_answer = {"is the sky clear?": chance}, ("no", 0.99)
    assert engine.ask(photo, "The sky is clear.").answer == expected


def test_a_program_asks_both_about_a_crop(run):
    assert run(program("return scene.the('cup').simple_query('What is in it?')")).answer == "vase"


def test_the_vlm_is_alone_when_the_user_asks_for_it(engine, models, photo, monkeypatch):
    assert engine.ask(photo, WHAT, mode="vlm").answer == "lamp"
    assigned = models.assigned
    monkeypatch.setattr(models, "assigned", lambda *given: replace(assigned(*given), is_named=True))
    assert engine.ask(photo, WHAT).answer == "lamp"
    assert "answerer" not in models.calls


def test_the_answerer_neither_reads_nor_explains_nor_compares(engine, models, photo, tmp_path):
    chart = Image.new("RGB", (200, 100), "white")
    ImageDraw.Draw(chart).rectangle((20, 40, 50, 90), "blue")
    chart.save(tmp_path / "chart.png")
    for images, question in [
        (photo, "What does the sign say?"),
        (photo, "Why is he wet?"),
        ([photo, photo], WHAT),
        (tmp_path / "chart.png", "Which country is highest?"),
    ]:
        assert engine.ask(images, question).answer.lower().startswith("lamp")
    assert "answerer" not in models.calls


def test_the_vlm_answers_if_the_answerer_is_missing(engine, models, photo):
    models.broken = {"answerer"}
    result = engine.ask(photo, WHAT)
    assert (result.answer, result.details["failed_roles"]) == ("lamp", ["answerer"])
