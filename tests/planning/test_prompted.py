import ast
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from fakes import program
from hypothesis import given
from hypothesis import strategies as st

from seewhy import Engine, Request
from seewhy.execution.validation import check_program
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.prompted import extract_program
from seewhy.prompts import load_prompts

GOOD = program("return 1 + 1")


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Sure!\n```python\n{GOOD}```\nDone.",
        f"```\n{GOOD}",
        f"Here:\n\n{GOOD}\nThis adds.",
        f"```text\nplan\n```\n```py\n{GOOD}\nprint(execute_command(x))\n```",
    ],
)
def test_code_comes_out_of_fences_and_chatter(reply):
    assert extract_program(reply) == GOOD


def test_every_worked_example_passes_check():
    examples = load_prompts("examples")["example"]
    assert [check_program(example["program"]) for example in examples] == [None] * len(examples)


@given(st.text(min_size=1).filter(str.strip) | st.just('")\nimport os #'))
def test_any_question_stays_text_in_its_program(question):
    source = hand_over_program(question, "ask", 1)
    check_program(source)
    assert ast.parse(source).body[0].body[-1].value.args[0].value == question.strip()


def test_looks_get_lines_and_names_that_shadow_nothing():
    assert as_program('scene.the("teddy bear").is_related("on", scene.find("list").where("red"))', 1).splitlines()[
        2:
    ] == [
        '    teddy_bear = scene.the("teddy bear")',
        '    lists = scene.find("list").where("red")',
        '    return teddy_bear.is_related("on", lists)',
    ]


@pytest.fixture
def endpoint(monkeypatch):
    """A server on loopback that gives the scripted (status, body) replies in turn, repeating the last.

    Bytes are sent as they are, after the status line.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, body = server.replies[min(len(server.requests), len(server.replies)) - 1]
            if status is None:
                return
            self.send_response(status)
            if isinstance(body, bytes):
                self.flush_headers()
                self.wfile.write(body)
                return
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": {"content": body}}]} if status == 200 else {"error": body}).encode()
            )

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    yield server
    server.shutdown()
    server.server_close()


def ask_through(endpoint, photo, *replies):
    endpoint.replies = replies
    with Engine(llm="openai:coder", vlm="openai:seer") as engine:
        return engine.perform(Request("How many dogs?", [photo], mode="program"))


def test_a_refused_program_is_repaired_once_with_the_error(endpoint, photo):
    assert ask_through(endpoint, photo, (200, program("return scene.cuont('dog')")), (200, GOOD)).answer == "2"
    assert "did you mean 'count'" in endpoint.requests[1]["messages"][-1]["content"]
    assert "Return a number" in endpoint.requests[0]["messages"][-1]["content"]


def test_there_is_no_second_repair(endpoint, photo):
    assert ask_through(endpoint, photo, (200, "I cannot.")).error["kind"] == "refused"
    assert len(endpoint.requests) == 2


def test_a_wrong_key_fails_at_once_and_is_never_stored(endpoint, photo, tmp_path):
    error = ask_through(endpoint, photo, (401, {"message": "Incorrect API key sk-very-secret"})).error
    assert (error["kind"], len(endpoint.requests)) == ("setting", 1)
    assert "Incorrect API key" in error["message"]
    assert not any(b"very-secret" in file.read_bytes() for file in (tmp_path / "home").iterdir())


def test_passing_faults_are_retried_a_bounded_number_of_times(endpoint, photo):
    assert ask_through(endpoint, photo, (503, {"message": "busy"})).error["kind"] == "model"
    assert len(endpoint.requests) == 3


def test_a_dropped_connection_and_a_refused_option_are_overcome(endpoint, photo):
    assert (
        ask_through(endpoint, photo, (None, None), (400, {"message": "no", "param": "temperature"}), (200, GOOD)).answer
        == "2"
    )
    assert "temperature" not in endpoint.requests[-1]


JSON_HEADER = b"Content-Type: application/json\r\n"


def whole(reply):
    return JSON_HEADER + b"\r\n" + json.dumps(reply).encode()


def choice(ending="stop", **message):
    return whole({"choices": [{"message": message, "finish_reason": ending}]})


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (None, "empty reply"),
        ("<think>Two, I suppose.</think>\n", "empty reply"),
        (whole({"choices": []}), "empty reply"),
        (choice("length", content=GOOD[: -len(" + 1\n")]), "token limit"),
        (choice("length", content=None), "token limit"),
        (choice(content=None, refusal="Not with people."), "declined to answer: Not with people."),
        (choice("content_filter", content=GOOD), "content filter"),
        (whole({"error": {"message": "No provider for sk-very-secret"}}), "failed: No provider for [key]"),
        (b"Content-Type: text/html\r\n\r\n<html></html>", "ends in /v1"),
        (choice(content=GOOD)[:-9], "incomplete or not JSON"),
    ],
)
def test_a_reply_that_holds_no_whole_answer_is_an_error_that_says_why(endpoint, photo, body, reason):
    assert reason in ask_through(endpoint, photo, (200, body)).error["message"]


def test_a_reply_in_parts_is_read_without_its_thinking(endpoint, photo):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": GOOD}]
    assert ask_through(endpoint, photo, (200, choice(content=parts))).answer == "2"


def test_a_connection_lost_in_the_middle_of_a_reply_is_retried(endpoint, photo):
    half = JSON_HEADER + b'Content-Length: 500\r\n\r\n{"choices": ['
    assert ask_through(endpoint, photo, (200, half), (200, GOOD)).answer == "2"


def test_an_address_without_a_scheme_is_explained(endpoint, photo, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"127.0.0.1:{endpoint.server_port}/v1")
    assert "http://" in ask_through(endpoint, photo, (200, GOOD)).error["message"]
