"""Crowds are counted by likeness to the finder's best boxes, and descriptions get the answerer's opinion."""

from dataclasses import replace

import numpy as np
import pytest

from seewhy import Detections, Request


@pytest.fixture
def ask(engine, models, photo):
    def ask(question, expression):
        models.plans[question] = expression
        return engine.perform(Request(question, [photo]))

    return ask


@pytest.fixture
def crowd(models, monkeypatch):
    """For any noun the finder offers a box around everything, 120 faint like things, and 24 unlike ones."""
    cells = [(x / 12, y / 12, (x + 0.9) / 12, (y + 0.9) / 12) for y in range(12) for x in range(12)]
    found = Detections.of([(0, 0, 1, 1), *cells], [0.02, *np.linspace(0.004, 0.002, 144)])
    embeddings = np.array([[0, 1]] + [[1, 0]] * 120 + [[0, 1]] * 24, float)
    monkeypatch.setattr(models, "find", lambda encoded, name: replace(found, embeddings=embeddings))
    models.yes_chances = {"pills": 0.9, "cats": 0.9, "Are these": 0.05, "Is there": 0.05}


@pytest.mark.parametrize("noun", ["pill", "cat"])
def test_a_crowd_is_estimated_and_every_member_is_shown(ask, models, crowd, noun):
    models.objects = []
    result = ask("How many?", f'scene.count("{noun}")')
    assert (result.answer, result.value) == ("about 120", 120)
    assert sum(box["kept"] for box in result.steps[0]["boxes"]) == 120
    assert ask("Any?", f'scene.exists("{noun}")').value is True
    assert ask("Are there fewer than 10?", f'scene.count("{noun}") < 10').value is False


def test_a_crowd_of_something_else_counts_for_nothing(ask, crowd):
    assert ask("How many?", 'scene.count("muffin")').answer == "0"


def test_a_crowd_that_the_answerer_doubts_is_counted_if_the_matcher_knows_it(ask, models, crowd, monkeypatch):
    monkeypatch.setattr(models, "embed_text", lambda text: np.array([0, 0, 0, -2], np.float32))
    result = ask("How many?", 'scene.count("muffin")')
    assert result.value == 120
    assert result.confidence < 0.7


def test_a_crowd_that_no_model_can_name_is_not_zero(ask, models, crowd):
    models.broken = {"answerer", "matcher"}
    assert ask("How many?", 'scene.count("muffin")').value == 120


def test_faint_boxes_that_are_only_somewhat_alike_are_no_crowd(ask, models, crowd, monkeypatch):
    found = models.find(None, "pill").rescored(np.array([0.9, *np.linspace(0.004, 0.002, 144)]))
    embeddings = np.column_stack([np.full(145, 0.88**0.5), np.eye(145) * 0.12**0.5])
    monkeypatch.setattr(models, "find", lambda encoded, name: replace(found, embeddings=embeddings))
    assert ask("How many?", 'scene.count("pill")').answer == "1"


def test_a_sure_detector_needs_no_finder(ask, models, crowd):
    assert [ask(f"How many {noun}s?", f'scene.count("{noun}")').answer for noun in ("dog", "cat")] == ["2", "0"]
    assert "finder" not in models.calls


@pytest.mark.parametrize(("chance", "count"), [(0.999, 2), (0.01, 0)])
def test_the_answerer_judges_a_description(ask, models, chance, count):
    models.yes_chances = {"Does the dog have a collar?": chance}
    assert ask("How many have one?", 'len(scene.find("dog").where("with a collar"))').value == count


@pytest.mark.parametrize(
    "seen", [[("bench", (0, 0, 1, 1), 0.99)], [("cup", (x, 0, x + 0.05, 0.05), 0.7) for x in (0.1, 0.5)]]
)
def test_a_crowd_that_the_detector_takes_for_other_things_is_counted(ask, models, crowd, seen):
    models.objects = seen
    assert ask("How many?", 'scene.count("cat")').value == 120
