"""Thinking models and small contexts, against mocks on loopback of the servers' known habits."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from seewhy.core.errors import ModelError, ModelSettingError
from seewhy.core.request import ignore_progress
from seewhy.models.registry import ModelRegistry
from seewhy.models.roles import LLM
from seewhy.planning.prompted import messages_for
from seewhy.settings import Settings

QUESTION = [{"role": "user", "content": "What is the capital of France?"}]


def said(content="Paris", ending="stop", read=20, **more):
    choice = {"message": {"content": content, **more}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": read}}


def refused(message, status=400, param=None):
    return status, {"error": {"message": message, "param": param}}


@pytest.fixture
def serve(monkeypatch):
    """Gives the model at a server that answers with a function of the request, and the list of requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if not (reply := server.answer(requests[-1])):
                return
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    def start(answer):
        server.answer = answer
        return ModelRegistry(Settings.load(llm="openai:qwen3"), None).load(LLM, ignore_progress), requests

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        yield start
        server.shutdown()


def thinker(request, field="reasoning"):
    """Loops at temperature 0, and otherwise thinks for 1,000 tokens."""
    if request.get("temperature") == 0 or request.get("max_tokens", 9999) < 1000:
        return said("", "length", **{field: "Wait, " * 50})
    return said(**{field: "Hm."})


def ollama(request):
    return said() if request.get("reasoning_effort") == "none" else thinker(request)


def llama_server(request):
    is_off = request.get("chat_template_kwargs") == {"enable_thinking": False}
    return said("<think>\n\n</think>Paris") if is_off else thinker(request, "reasoning_content")


def older_ollama(request):
    return refused('invalid think value: "none"') if "reasoning_effort" in request else thinker(request)


def older_vllm(request):
    if "reasoning_effort" in request:
        return refused(str([{"loc": ("body", "reasoning_effort"), "msg": "Input should be 'low'", "input": request}]))
    return llama_server(request)


def strict_template(request):
    return refused("Unexpected reasoning effort none", 500) if "reasoning_effort" in request else llama_server(request)


def openai_plain(request):
    unknown = sorted(request.keys() & {"reasoning_effort", "chat_template_kwargs"})
    return refused(f"Unrecognized request arguments supplied: {', '.join(unknown)}") if unknown else said()


def openai_reasoning(request):
    unknown = sorted(request.keys() - {"model", "messages"})
    return refused("Unsupported parameter.", param=unknown[0]) if unknown else said()


def thinker_in_tags(request):
    return said("<think>Wait, wait", "length") if request["temperature"] == 0 else said("<think>Hm.</think>Paris")


@pytest.mark.parametrize("server", [ollama, llama_server, older_vllm, strict_template, openai_plain])
def test_thinking_is_switched_off_and_the_likeliest_reply_is_kept(serve, server):
    model, requests = serve(server)
    assert [model.complete(QUESTION, 20) for _ in range(2)] == ["Paris"] * 2
    assert {request["temperature"] for request in requests} == {0}


@pytest.mark.parametrize("server", [thinker, thinker_in_tags, older_ollama, openai_plain, openai_reasoning])
def test_what_a_server_needs_is_learnt_from_the_first_question(serve, server):
    model, requests = serve(server)
    assert model.complete(QUESTION, 20) == "Paris"
    requests.clear()
    assert (model.complete(QUESTION, 20), len(requests)) == ("Paris", 1)


def test_a_bad_request_does_not_switch_thinking_on_for_the_next(serve):
    model, requests = serve(lambda request: ollama(request) if request["messages"] else refused("no messages"))
    with pytest.raises(ModelSettingError, match="no messages"):
        model.complete([], 20)
    model.complete(QUESTION, 20)
    assert requests[-1]["reasoning_effort"] == "none"


def test_the_planners_prompt_and_its_reply_fit_a_4k_context(serve):
    model, requests = serve(ollama)
    model.complete(messages_for("Is the cup left of the fork in both images?", "ask", 2), 300)
    characters = sum(len(message["content"]) for message in requests[0]["messages"])
    assert characters / 3.5 + requests[0]["max_tokens"] < 4096  # SmolLM2's tokenizer takes 3.6 characters a token.


def test_a_limit_that_does_not_fit_the_context_is_left_to_the_server(serve):
    too_long = refused("This model's maximum context length is 4096 tokens. However, you requested 6696 tokens")
    model, _ = serve(lambda request: too_long if request.get("max_tokens", 0) > 1500 else thinker(request))
    assert model.complete(QUESTION, 20) == "Paris"


@pytest.mark.parametrize(
    "reply",
    [
        refused("request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it"),
        said("What would you like me to do?", read=2050),
        said("", "length", reasoning="First,"),
    ],
)
def test_a_context_that_is_too_small_is_an_error_that_names_the_remedy(serve, reply):
    model, requests = serve(lambda _: reply)
    with pytest.raises((ModelError, ModelSettingError), match="OLLAMA_CONTEXT_LENGTH"):
        model.complete([{"role": "user", "content": "word " * 5000}], 20)
    assert len(requests) <= 2


def test_an_unfinished_thought_is_no_answer(serve):
    with pytest.raises(ModelError, match="empty reply"):
        serve(lambda _: said("<think>Lyon, or"))[0].complete(QUESTION, 20)


def test_the_timeout_is_a_setting_that_its_error_names(serve, monkeypatch):
    monkeypatch.setenv("SEEWHY_ENDPOINT_TIMEOUT_SECONDS", "1")
    with pytest.raises(ModelError, match="within 1 s; the setting endpoint_timeout_seconds"):
        serve(lambda _: time.sleep(1.5))[0].complete(QUESTION, 20)
