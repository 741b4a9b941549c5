"""Revision and voting, with a real client of a scripted endpoint as the planner and fakes for the rest."""

import drawn_clips
import pytest
from fakes import program
from test_prompted import endpoint  # noqa: F401

from seewhy import Capabilities, Engine, Request
from seewhy.backends.endpoint import LLM_BACKEND, Endpoint
from seewhy.planning.prompted import messages_for

MISSING = program('return scene.the("cat").is_at("left")')
FOUND = program('return scene.the("cup").is_at("left")')


@pytest.fixture
def ask(endpoint, models, photo):  # noqa: F811
    load = models.load
    models.capabilities["llm"] = LLM_BACKEND.capabilities
    models.load = lambda role, listener: Endpoint("openai:coder", 5) if role.name == "llm" else load(role, listener)

    def perform(question, *replies, samples=1, task="ask", mode="program", file=photo):
        endpoint.replies = [reply if isinstance(reply, tuple) else (200, reply) for reply in replies]
        with Engine(models=models, llm="openai:coder", samples=samples) as engine:
            return engine.perform(Request(question, [file], task, mode))

    perform.requests = endpoint.requests
    return perform


@pytest.mark.parametrize("mode", ["auto", "program"])
def test_a_program_that_finds_nothing_is_revised_from_its_trace(ask, mode):
    result = ask(
        "Is the mug on the left?", program('dogs = scene.count("dog")', 'return scene.the("cat")'), FOUND, mode=mode
    )
    feedback = ask.requests[1]["messages"][-1]["content"]
    assert "line 4" in feedback and '"dog"' in feedback and '"gave": "2' in feedback
    assert (result.source, result.program.partition("\n")[2]) == ("program", FOUND)
    assert result.program.startswith("# Revised after the first try failed: line 4")
    assert result.steps[0]["line"] == 4


@pytest.mark.parametrize("first", ["return 1 / 0", 'return "many"', "return None"])
def test_an_error_or_the_wrong_type_is_revised_too(ask, first):
    assert ask("How many dogs?", program(first), program('return scene.count("dog")')).value == 2


def test_a_revised_answer_is_trusted_less(ask):
    revised, direct = ask("Is the mug on the left?", MISSING, FOUND), ask("Is the cup on the left?", FOUND)
    assert revised.value == direct.value and revised.confidence < direct.confidence


def test_an_expression_is_revised(ask):
    result = ask("the mug", program("return []"), program('return scene.the("cup")'), task="locate")
    assert result.boxes == [[80, 10, 100, 30]]


def test_revisions_are_bounded_and_the_first_failure_is_reported(ask):
    result = ask("How many dogs?", *(program(f"return {number} / 0") for number in range(9)))
    assert (len(ask.requests), result.error_kind, result.program) == (3, "program", program("return 0 / 0"))


def test_a_model_may_stand_by_its_program(ask):
    assert (ask("Is the cat on the left?", MISSING).error_kind, len(ask.requests)) == ("not_found", 2)


@pytest.mark.parametrize("returned", ['scene.count("cat")', 'len(scene.find("dog").where("green"))'])
def test_none_is_an_answer_and_is_not_revised(ask, returned):
    assert (ask("How many?", program(f"return {returned}")).value, len(ask.requests)) == (0, 1)


def test_a_weak_model_is_not_asked_to_revise(ask, models):
    models.capabilities["llm"] = Capabilities(0.3)
    assert (ask("Is the cat on the left?", MISSING, FOUND).error_kind, len(ask.requests)) == ("not_found", 1)


def test_a_lost_endpoint_leaves_the_first_outcome(ask):
    assert ask("Is the cat on the left?", MISSING, (400, {"message": "context length"})).error_kind == "not_found"


def test_a_kept_correction_is_neither_revised_nor_outvoted(ask, engine):
    engine.runs.keep_correction("Is the cat on the left?", "ask", 1, MISSING)
    assert (ask("Is the cat on the left?", FOUND, samples=3).error_kind, ask.requests) == ("not_found", [])


def test_the_commonest_answer_wins_and_dissent_lowers_its_confidence(ask):
    counts = ['scene.count("cup")', 'scene.count("dog")', "1 / 0", 'len(scene.find("dog"))']
    split = ask("How many dogs?", *(program(f"return {count}") for count in counts), samples=4)
    assert (split.value, split.program.splitlines()[0]) == (2, "# 2 of 4 programs gave this answer.")
    assert [request["temperature"] for request in ask.requests] == [0, 0.7, 0.7, 0.7]
    united = ask("How many dogs are there?", program('return scene.count("dog")'), samples=4)
    assert united.program.startswith("# 4 of 4") and united.confidence > split.confidence


def test_drafts_and_revisions_are_cached(ask):
    first = ask("Is the mug on the left?", MISSING, MISSING, FOUND, samples=2)
    assert (ask("Is the mug on the left?", samples=2).program, len(ask.requests)) == (first.program, 3)


def test_filter_keeps_to_one_program(ask):
    assert (ask("The cat is on the left.", MISSING, FOUND, samples=3, task="filter").error_kind) == "not_found"
    assert len(ask.requests) == 1


def test_a_revision_about_a_video_may_be_a_program_for_one_frame(ask, models, tmp_path):
    models.detect = drawn_clips.detect
    clip = drawn_clips.clip(tmp_path / "dog.mp4", 3, lambda time: [("dog", 20, 20)] * (time > 1))
    first = 'def execute_command(video):\n    return VideoSegment(video).tracks("cat").one().first() > 0\n'
    result = ask("Does a pet come in?", first, program('return scene.exists("dog")'), file=clip)
    assert all(" tracks(" in request["messages"][0]["content"] for request in ask.requests)
    assert (result.value, result.program[:9], "VideoSegment" in result.program) == (True, "# Revised", True)


def test_only_a_question_about_a_video_gets_its_api_and_examples():
    photo, video = (messages_for("When does the man face left?", task, 1) for task in ("ask", "video"))
    assert all(f" {call}(" in photo[0]["content"] for call in ("facing", "keypoints", "share_of", "is_on_side_of"))
    assert not any("video.when" in message["content"] or " tracks(" in message["content"] for message in photo)
    assert " tracks(" in video[0]["content"] and "about a video" in video[-1]["content"]
    assert all("VideoSegment(video)" in message["content"] for message in video[2::2])


def test_the_prompt_for_a_video_leaves_room_for_a_reply_in_a_4k_context():
    messages = messages_for("What is the woman holding after the red car first appears?", "video", 1)
    assert sum(len(message["content"]) for message in messages) / 3.4 + 512 < 4096
