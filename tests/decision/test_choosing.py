"""A small VLM's workarounds and fitted weights do not bind a stronger one."""

from types import SimpleNamespace

import pytest

from seewhy import Capabilities, Result
from seewhy.decision import scoring
from seewhy.execution.outcome import Execution, Outcome
from seewhy.execution.sampling import Sample
from seewhy.execution.trace import Trace
from seewhy.language.parsing import parse
from seewhy.models.registry import Assigned
from seewhy.planning.plan import Plan
from seewhy.tasks.answering import take_program_answer

STRONG = Capabilities(reliability=0.97)


def test_a_strong_vlm_is_not_asked_about_premises(engine, models, photo):
    models.capabilities["vlm"], models.vlm_answer = STRONG, ("sleeping", None)
    result = engine.ask(photo, "What is the cat doing?")
    assert (result.answer, result.confidence, len(models.prompts)) == ("sleeping", 0.97, 1)


@pytest.mark.parametrize(("reliability", "source"), [(0.97, "vlm"), (0.2, "program")])
def test_an_unfitted_vlm_disputes_a_description_by_its_reliability(engine, models, photo, reliability, source):
    models.capabilities["vlm"], models.vlm_answer = Capabilities(reliability), ("yes", None)
    models.plans["Is the cup chipped?"] = 'scene.the("cup").matches("chipped")'
    assert engine.ask(photo, "Is the cup chipped?").source == source


def test_an_answer_given_because_the_sandbox_died_says_so(engine, models, photo, monkeypatch):
    models.plans["How many dogs?"], models.vlm_answer, detect = 'scene.count("dogs")', ("5", 0.9), models.detect

    def kill_and_detect(*arguments):
        engine.sandbox._child._process.kill()
        engine.sandbox._child._process.wait()
        return detect(*arguments)

    monkeypatch.setattr(models, "detect", kill_and_detect)
    result = engine.ask(photo, "How many dogs?")
    assert (result.source, result.details["failed_roles"]) == ("vlm", ["sandbox"])


def test_the_count_of_a_crowd_is_about_right():
    execution = Execution(
        Sample(0), returned=SimpleNamespace(value=100, line_values={}, printed="", is_a_time=False), answer="100"
    )
    execution.trace.evidence.add("crowd")
    outcome, result = Outcome(execution, {"100": 0.3, "110": 0.5, "60": 0.2}, 1.0), Result()
    take_program_answer(scoring.program_candidate(outcome, Plan("", 0.5)), outcome, result)
    assert (result.answer, result.value, result.details["alternatives"]) == ("about 100", 100, [])
    assert result.confidence == pytest.approx(0.4)


@pytest.mark.parametrize(("evidence", "small_one_may"), [("viewpoint", False), ("pose", False), ("depth", True)])
def test_only_a_strong_vlm_disputes_what_small_ones_guess_at(evidence, small_one_may):
    outcome, question = Outcome(Execution(Sample(0), Trace(evidence={evidence}))), parse("Which way does he face?")
    small, strong = (Assigned("a", "a", able) for able in (Capabilities(is_suggestible=True), STRONG))
    assert scoring.may_dispute(small, question, outcome) is small_one_may
    assert scoring.may_dispute(strong, question, outcome)


def test_a_small_vlm_does_not_overrule_what_was_read_on_an_object(engine, models, photo):
    models.vlm_answer, models.yes_chances = ("yes", 0.99), {"": 0.999}
    models.plans["Does the red cup say stop?"] = 'scene.find("cup").where("red").one().says("stop")'
    result = engine.ask(photo, "Does the red cup say stop?")
    assert (result.answer, result.source, models.prompts) == ("no", "program", [])


@pytest.mark.parametrize(("question", "source"), [("Are both cups red?", "vlm"), ("Is every cup red?", "program")])
def test_both_is_not_affirmed_of_the_only_one_found(engine, models, photo, question, source):
    models.objects, models.vlm_answer = [("cup", (0.1, 0.1, 0.3, 0.5), 0.99)], ("no", 0.6)
    models.capabilities["vlm"], models.plans[question] = Capabilities(0.1), 'scene.find("cup").all("red")'
    assert engine.ask(photo, question).source == source
