"""An OpenAI-compatible endpoint, as a language model or a VLM."""

import base64
import io
import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seewhy.backends import known_answers
from seewhy.core.errors import ModelError, ModelSettingError
from seewhy.models.backend import Backend, Capabilities, Source
from seewhy.models.download import Files
from seewhy.models.roles import LLM, VLM, Reply, View
from seewhy.planning.prompted import SAMPLING_TEMPERATURE

PREFIX = "openai:"
_RETRIES = 2
_CONNECT_SECONDS = 10
_LONGEST_SIDE = 1536
_THINKING_OFF: dict[str, Any] = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
"""Ollama and OpenAI heed the first; llama-server and vLLM the second."""
_PLAIN_TOKENS = 512
"""Room for a wordy answer, and little enough to end a loop soon and to fit a 4k context beside the prompt."""
_FOR_THINKING: dict[str, Any] = {"temperature": 0.6, "top_p": 0.95, "max_tokens": 4096}
"""At temperature 0, a model that thinks may repeat itself without end. Thinking counts against the limit."""
_OVER_CONTEXT = re.compile(r"context[ _](?:length|size|window)|max_model_len|maximum model length", re.IGNORECASE)
_LARGER_CONTEXT = (
    "give the server a larger context, such as OLLAMA_CONTEXT_LENGTH=16384 for `ollama serve`, "
    "--ctx-size for llama-server or --max-model-len for vLLM"
)
_LEAST_CONTEXT = 1024


class Endpoint:
    def __init__(self, name: str, timeout_seconds: int) -> None:
        import openai

        self._name, self._seconds = name, timeout_seconds
        self._key = os.environ.get("OPENAI_API_KEY", "")
        if not self._key and not os.environ.get("OPENAI_BASE_URL"):
            raise ModelSettingError(f"{name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server")
        timeout = openai.Timeout(timeout_seconds, connect=min(timeout_seconds, _CONNECT_SECONDS))
        # The client itself retries only what may pass: lost connections, timeouts, 408, 409, 429 and 5xx.
        self._client = openai.OpenAI(api_key=self._key or "none", max_retries=_RETRIES, timeout=timeout)
        self._refused: set[str] = set()
        self._thinks = False

    def _chat(self, messages: list[Any], max_tokens: int = 0, temperature: float = 0) -> str:
        """Asks for a reply with thinking off, and gives room to a model that thinks all the same."""
        if not self._thinks:
            reply = self._ask(messages, {"temperature": temperature, "max_tokens": max(_PLAIN_TOKENS, max_tokens)})
            self._thinks = _shows_thinking(reply)
            if getattr(_choice(reply), "finish_reason", None) != "length":
                return self._text_of(reply)
        return self._text_of(self._ask(messages, _FOR_THINKING))

    def _ask(self, messages: list[Any], sampling: dict[str, Any]) -> Any:
        """Sends the request, and again without any option that the server refuses."""
        import openai

        options = {name: value for name, value in (_THINKING_OFF | sampling).items() if name not in self._refused}
        refused: set[str] = set()
        while True:
            try:
                reply = self._send(messages, options)
            except openai.APIStatusError as error:
                is_over_context = _is_over_context(error)
                # vLLM refuses a limit that does not fit beside the prompt; with none, it allows what is left.
                suspects = options.keys() & {"max_tokens"} if is_over_context else _suspects(error, options)
                if not suspects:
                    raise self._refusal(error) from None
                options = {name: value for name, value in options.items() if name not in suspects}
                refused |= set() if is_over_context else suspects
                continue
            self._refused |= refused  # Only now is it known that they were to blame.
            if _was_cut(messages, reply):
                raise ModelSettingError(f"{self._name} read only a part of the prompt; {_LARGER_CONTEXT}")
            return reply

    def _send(self, messages: list[Any], options: dict[str, Any]) -> Any:
        import openai

        try:
            return self._client.chat.completions.create(
                model=self._name.removeprefix(PREFIX), messages=messages, extra_body=options
            )
        except openai.APIStatusError:
            raise
        except openai.APIError as error:
            if isinstance(error, openai.APITimeoutError) and type(error.__cause__).__name__ != "ConnectTimeout":
                raise ModelError(
                    f"{self._name} did not answer within {self._seconds} s; "
                    "the setting endpoint_timeout_seconds allows longer"
                ) from None
            # The client's own message is only "Connection error."
            reason = str(error.__cause__ or "") or error.message
            raise ModelError(
                self._safe(f"cannot be reached at {self._client.base_url.host or 'OPENAI_BASE_URL'}: {reason}")
            ) from None
        except ValueError:
            raise ModelError(f"{self._name} sent a reply that is incomplete or not JSON") from None

    def _refusal(self, error: Any) -> Exception:
        reason = error.body.get("message", error.body) if isinstance(error.body, dict) else error.message
        message = self._safe(f"answered {error.status_code}: {reason}")
        if _is_over_context(error):
            return ModelSettingError(f"{message}; {_LARGER_CONTEXT}")
        passing = error.status_code in (408, 409, 429) or error.status_code >= 500
        return (ModelError if passing else ModelSettingError)(message)

    def _text_of(self, reply: Any) -> str:
        if isinstance(reply, str):
            raise ModelSettingError(f"{self._name} sent a page instead of JSON; OPENAI_BASE_URL usually ends in /v1")
        if error := getattr(reply, "error", None):  # Gateways report a late failure under status 200.
            raise ModelError(self._safe(f"failed: {error.get('message', error) if isinstance(error, dict) else error}"))
        choice = _choice(reply)
        message, ending = getattr(choice, "message", None), getattr(choice, "finish_reason", None)
        if (refusal := getattr(message, "refusal", None)) or ending == "content_filter":
            raise ModelError(self._safe(f"declined to answer: {refusal or 'its content filter stopped the reply'}"))
        if ending == "length":  # Half a program may still run, and half a thought would pass for the answer.
            raise ModelError(
                f"{self._name} reached its token limit before it finished its reply; "
                f"name a model that does not think, or {_LARGER_CONTEXT}"
            )
        content = getattr(message, "content", None) or ""
        if isinstance(content, list):  # Some reasoning models send their thinking and their text as parts.
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        text = content.rpartition("</think>")[2].partition("<think>")[0]
        if not text.strip():
            raise ModelError(f"{self._name} sent an empty reply")
        return text

    def _safe(self, message: str) -> str:
        hidden = message.replace(self._key, "[key]") if self._key else message
        return f"{self._name} {' '.join(hidden.split())[:400]}"

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        return self._chat(messages, max_tokens)

    def sample(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        return self._chat(messages, max_tokens, SAMPLING_TEMPERATURE)

    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        content = [{"type": "image_url", "image_url": {"url": _data_url(view)}} for view in views]
        return Reply(self._chat([{"role": "user", "content": [*content, {"type": "text", "text": prompt}]}]))


def _choice(reply: Any) -> Any:
    return (getattr(reply, "choices", None) or [None])[0]


def _shows_thinking(reply: Any) -> bool:
    choice = _choice(reply)
    message = getattr(choice, "message", None)
    content = str(getattr(message, "content", None) or "")
    # With thinking off, some templates leave an empty pair of tags.
    thought = content.partition("</think>")[0].replace("<think>", "") if "think>" in content else ""
    is_hidden = getattr(choice, "finish_reason", None) == "length" and not content
    apart = getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None) or ""
    return is_hidden or bool(f"{thought}{apart}".strip())


def _is_over_context(error: Any) -> bool:
    return error.status_code in (400, 413, 422, 500) and bool(_OVER_CONTEXT.search(error.message))


def _suspects(error: Any, options: dict[str, Any]) -> set[str]:
    """Picks the options that a refusal names, or else the next switch for thinking, which few servers name."""
    # A validator's message may quote the whole request after its complaint.
    complaint = re.split(r"""['"]input['"]:""", error.message)[0]
    named = {name for name in options if name == error.param or name in complaint}
    if error.status_code in (400, 422):
        return named or set([name for name in _THINKING_OFF if name in options][:1])
    # llama-server answers 500 when a chat template objects to a value.
    is_about_effort = error.status_code == 500 and "effort" in complaint.lower()
    return options.keys() & {"reasoning_effort"} if is_about_effort else set()


def _was_cut(messages: list[Any], reply: Any) -> bool:
    """Tells whether the server read only part of the prompt, as Ollama does in silence with a long one.

    A whole prompt has at least as many tokens as words.
    """
    read = getattr(getattr(reply, "usage", None), "prompt_tokens", None)
    words = sum(len(message["content"].split()) for message in messages if isinstance(message["content"], str))
    # Fewer tokens than any context holds come from a server that does not count, or leaves out cached ones.
    return isinstance(read, int) and _LEAST_CONTEXT <= read < words


def _data_url(view: View) -> str:
    image, buffer = view.render().copy(), io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(buffer, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _at_the_endpoint(name: str) -> Files | None:
    address = os.environ.get("OPENAI_BASE_URL", "")
    return Files(Path(), str(zlib.crc32(address.encode()))) if name.startswith(PREFIX) else None


def _load(source: Source) -> Endpoint:
    return Endpoint(source.name, source.settings.endpoint_timeout_seconds)


_STRONG = Capabilities(reliability=0.8)
VLM_BACKEND = Backend(VLM, _load, known_answers.names_the_cat, locate=_at_the_endpoint, capabilities=_STRONG)
LLM_BACKEND = Backend(LLM, _load, known_answers.knows_the_capital, locate=_at_the_endpoint, capabilities=_STRONG)
