"""The engine as Python callers get it."""

from collections.abc import Iterable
from typing import Any

from seewhy import engine
from seewhy.shortcuts import requests
from seewhy.shortcuts.inputs import request_about
from seewhy.shortcuts.results import Answer


class Engine(engine.Engine):
    """Keeps models loaded until it is closed. Threads may share one; it serves them in turn."""

    def ask(self, image: Any, question: str, *, mode: str = "auto", choices: Iterable[object] | None = None) -> Answer:
        """Answers as `seewhy.ask` does, with this engine's models."""
        request = request_about(image, question, mode=mode, options=requests.offering(choices))
        return Answer.to(request, self.perform(request)).raise_for_error()
