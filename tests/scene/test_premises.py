"""What a question takes for granted is given the benefit of the doubt, and what it asks is not."""

import pytest

from seewhy import Request


@pytest.fixture
def ask(engine, models, photo):
    def ask(question, expression, task="ask", mode="auto"):
        models.plans[question] = expression
        return engine.perform(Request(question, [photo], task, mode))

    return ask


def test_words_that_point_by_a_negation_keep_the_likeliest_but_a_count_does_not(ask, models, monkeypatch):
    chances = {20: 0.9, 120: 0.6}
    monkeypatch.setattr("seewhy.scene.attributes.fits", lambda _, picture, dog, *a, **k: chances[round(dog.box[0])])
    without = 'scene.find("dog").where_not("with a collar")'
    assert ask("the dog with no collar", f"{without}.one()", "locate").boxes[0][0] == 120
    assert ask("How many dogs have no collar?", f"len({without})", mode="program").value == 0


def test_asked_which_side_the_best_fit_answers_and_not_the_vlm(ask, models, monkeypatch):
    chances = {20: 0.1, 120: 0.4}
    monkeypatch.setattr("seewhy.scene.attributes.fits", lambda _, picture, dog, *a, **k: chances[round(dog.box[0])])
    side = '"left" if scene.find("dog").where("with a collar").one().is_at("left") else "right"'
    result = ask("Is the dog with a collar on the left or the right?", side)
    assert (result.answer, result.source) == ("right", "program")


def test_the_kind_of_a_found_thing_is_asked_by_its_noun(ask, models):
    models.others, models.vlm_answer = [("tree", (0.1, 0.1, 0.4, 0.9), 0.6)], ("oak", 0.9)
    assert ask("Which tree is that?", 'scene.the("tree").kind()').answer == "oak"
    assert any("What kind of tree is this?" in prompt for prompt in models.prompts)
