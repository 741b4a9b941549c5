import pytest


def line(text, x, y, score=0.99):
    return {"text": text, "score": score, "box": [x, y, x + 0.15, y + 0.06]}


ONE_SIGN = [line("NO", 0.1, 0.1), line("PARKING", 0.1, 0.2)]
TWO_SIGNS = [*ONE_SIGN, line("BAKERY", 0.7, 0.8)]
PAGE = [line("word", x, y / 10) for x in (0.0, 0.8) for y in range(8)]


@pytest.mark.parametrize(
    ("question", "lines", "reason"),
    [
        ("What does the sign say?", ONE_SIGN, None),
        ("Read the text in this image.", TWO_SIGNS, None),
        ("What does the menu say?", PAGE, None),
        ("What does the sign say?", [line("N0 PRAK", 0.1, 0.1, 0.85)], "unsure"),
        ("What time does the clock say?", [line("12 3 6 9", 0.1, 0.1)], "no time"),
        ("What time does the clock say?", [line("10:45", 0.1, 0.1)], None),
    ],
)
def test_text_is_read_out_only_if_it_answers_the_question(engine, models, photo, question, lines, reason):
    models.lines, models.plans[question] = lines, "scene.read_text()"
    result = engine.ask(photo, question)
    if reason:
        assert reason in result.fallback_reason
    else:
        assert result.source == "program"
        assert sorted(result.answer.split()) == sorted(" ".join(line["text"] for line in lines).split())


def test_a_shaky_reading_has_less_confidence(engine, models, photo):
    models.lines, models.plans["What does it say?"] = [line("STOP", 0.1, 0.1, 0.93)], "scene.read_text()"
    assert engine.ask(photo, "What does it say?").confidence < 0.6


@pytest.mark.parametrize(("question", "source"), [("What color are most dogs?", "vlm"), ("two dogs", "program")])
def test_yes_is_no_answer_to_what(engine, models, photo, question, source):
    models.plans[question] = 'scene.count("dogs") == 2'
    assert engine.ask(photo, question).source == source
