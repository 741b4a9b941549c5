import pytest

from seewhy import Engine
from seewhy.media.images import open_picture


def test_the_vlms_odds_for_each_number_peak_at_its_answer(samples):
    with Engine() as engine:
        answer = engine.ask_vlm("How many cats are there?", [open_picture(samples / "cat.jpg")])
    assert answer.text == max(answer.chances, key=answer.chances.get) == "1"
    assert sum(answer.chances.values()) == pytest.approx(1, abs=0.01)
