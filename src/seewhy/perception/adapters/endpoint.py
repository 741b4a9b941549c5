"""An OpenAI-compatible endpoint, as a language model or a VLM."""

import base64
import io
import os
from collections.abc import Sequence
from typing import Any

from seewhy.core.errors import ModelError, ModelSettingError
from seewhy.perception.protocols import Reply, View

PREFIX = "openai:"
_RETRIES = 2
_SECONDS = 120
_LONGEST_SIDE = 1536
# Reasoning models count their thinking against the limit, so it cannot be as tight as the answer.
_MOST_TOKENS = 2048


class Endpoint:
    def __init__(self, name: str) -> None:
        import openai

        self._name = name
        self._key = os.environ.get("OPENAI_API_KEY", "")
        if not self._key and not os.environ.get("OPENAI_BASE_URL"):
            raise ModelSettingError(f"{name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server")
        # The client itself retries only what may pass: lost connections, 408, 409, 429 and 5xx.
        self._client = openai.OpenAI(api_key=self._key or "none", max_retries=_RETRIES, timeout=_SECONDS)
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": _MOST_TOKENS}

    def _chat(self, messages: list[Any]) -> str:
        import openai

        try:
            reply = self._client.chat.completions.create(
                model=self._name.removeprefix(PREFIX), messages=messages, **self._options
            )
        except openai.APIStatusError as error:
            if error.status_code == 400 and error.param in self._options:
                del self._options[str(error.param)]  # Reasoning models refuse both, and name the one they refuse.
                return self._chat(messages)
            reason = error.body.get("message", error.body) if isinstance(error.body, dict) else error.message
            passing = error.status_code in (408, 409, 429) or error.status_code >= 500
            raise (ModelError if passing else ModelSettingError)(
                self._safe(f"answered {error.status_code}: {reason}")
            ) from None
        except openai.APIError as error:
            # The client's own message is only "Connection error."
            reason = str(error.__cause__ or "") or error.message
            raise ModelError(
                self._safe(f"cannot be reached at {self._client.base_url.host or 'OPENAI_BASE_URL'}: {reason}")
            ) from None
        except ValueError:
            raise ModelError(f"{self._name} sent a reply that is incomplete or not JSON") from None
        return self._text_of(reply)

    def _text_of(self, reply: Any) -> str:
        if isinstance(reply, str):
            raise ModelSettingError(f"{self._name} sent a page instead of JSON; OPENAI_BASE_URL usually ends in /v1")
        if error := getattr(reply, "error", None):  # Gateways report a late failure under status 200.
            raise ModelError(self._safe(f"failed: {error.get('message', error) if isinstance(error, dict) else error}"))
        choice = (getattr(reply, "choices", None) or [None])[0]
        message, ending = getattr(choice, "message", None), getattr(choice, "finish_reason", None)
        if (refusal := getattr(message, "refusal", None)) or ending == "content_filter":
            raise ModelError(self._safe(f"declined to answer: {refusal or 'its content filter stopped the reply'}"))
        if ending == "length":  # Half a program may still run, and half a thought would pass for the answer.
            raise ModelError(f"{self._name} reached its token limit before it finished its reply")
        content = getattr(message, "content", None) or ""
        if isinstance(content, list):  # Some reasoning models send their thinking and their text as parts.
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        text = content.rpartition("</think>")[2]
        if not text.strip():
            raise ModelError(f"{self._name} sent an empty reply")
        return text

    def _safe(self, message: str) -> str:
        hidden = message.replace(self._key, "[key]") if self._key else message
        return f"{self._name} {' '.join(hidden.split())[:400]}"

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        return self._chat(messages)

    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        content = [{"type": "image_url", "image_url": {"url": _data_url(view)}} for view in views]
        return Reply(self._chat([{"role": "user", "content": [*content, {"type": "text", "text": prompt}]}]))


def _data_url(view: View) -> str:
    image, buffer = view.render().copy(), io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(buffer, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
