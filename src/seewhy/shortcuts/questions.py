"""The commands that give one answer. Each raises `SeewhyError` if there is none, and takes settings as keywords."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.execution.validation import check_program
from seewhy.media.scenes import MAX_IMAGES
from seewhy.shortcuts import requests
from seewhy.shortcuts.inputs import as_count, as_numbers, as_text, as_texts, request_about
from seewhy.shortcuts.results import Answer
from seewhy.shortcuts.sessions import session_for


def attempt(request: Request, settings: dict[str, Any]) -> Answer:
    """Performs a request. A failure comes back in the answer's `error`."""
    return Answer.to(request, session_for(settings).perform(request))


def _answer(request: Request, settings: dict[str, Any]) -> Answer:
    return attempt(request, settings).raise_for_error()


def ask(
    image: Any, question: str, *, mode: str = "auto", choices: Iterable[object] | None = None, **settings: Any
) -> Answer:
    """Answers a question about a path, bytes, a Pillow image, a NumPy array or a list of those."""
    return _answer(request_about(image, question, mode=mode, options=requests.offering(choices)), settings)


class Chat:
    """Questions about one scene, each of which may refer to the one before."""

    def __init__(self, image: Any, *, mode: str = "auto", **settings: Any) -> None:
        self._scene, self._settings = request_about(image, mode=mode), settings
        self._last: Result | None = None

    def ask(self, question: str) -> Answer:
        options = requests.follow_up(self._last)
        request = replace(self._scene, question=as_text(question, "the question"), options=options)
        self._last = answer = attempt(request, self._settings)
        return answer.raise_for_error()


def locate(image: Any, expression: str, *, all: bool = False, masks: bool = False, **settings: Any) -> Answer:
    """Finds what an expression means: `boxes` holds the best match and its rivals, or with `all` every match."""
    task = "locate_all" if all else "locate"
    return _answer(request_about(image, expression, task=task, options={"masks": masks}), settings)


def describe(
    image: Any,
    *,
    box: Sequence[float] | None = None,
    all: bool = False,
    purpose: str = "alt",
    context: str = "",
    **settings: Any,
) -> Answer:
    """Describes an image for a purpose, or gives the phrase that picks out the object in a box, or `all` objects."""
    fields = requests.describe(as_numbers(box, "box", 4), all, purpose, as_text(context, "the context"))
    return _answer(request_about(image, **fields), settings)


def classify(image: Any, labels: Iterable[object], **settings: Any) -> Answer:
    """Chooses the label that fits best. `details["probabilities"]` has each one's."""
    return _answer(request_about(image, **requests.classify(as_texts(labels))), settings)


def color(
    subject: Any,
    *,
    box: Sequence[float] | None = None,
    against: Iterable[str] = (),
    hear: str | None = None,
    **settings: Any,
) -> Answer:
    """Names a hex colour, an image or a region, or says which colour the words `hear` mean."""
    images, fields = requests.color(subject, as_numbers(box, "box", 4), as_texts(against), hear)
    return _answer(request_about(images, **fields), settings)


def game(
    referents: Any,
    *,
    hear: str | None = None,
    say: str | int | None = None,
    among: str | None = None,
    levels: int | None = None,
    converge: bool = False,
    rationality: float = 1.0,
    prior: Sequence[float] | None = None,
    costs: Sequence[float] | None = None,
    **settings: Any,
) -> Answer:
    """Plays a reference game over hex colours, images, a table's file, or the objects `among` in one image."""
    listed = referents if isinstance(referents, list | tuple) else [referents]
    weights = {"prior": as_numbers(prior, "prior"), "costs": as_numbers(costs, "costs")}
    meant = None if say is None else str(say)
    images, fields = requests.game(
        listed, hear, meant, levels, converge, among=among, rationality=rationality, **weights
    )
    return _answer(request_about(images, **fields), settings)


def plan(question: str, *, images: int = 1, task: str = "ask", video: bool = False, **settings: Any) -> str:
    """Gives the program for a question, without running it."""
    if (count := as_count(images, "images")) > MAX_IMAGES:
        raise InputError(f"a scene has at most {MAX_IMAGES} images, not {count}")
    return _answer(requests.plan(as_text(question, "the question"), task, count, video), settings).program or ""


def check(program: str) -> None:
    """Raises `SeewhyError`, with the line and the reason, unless the sandbox accepts a program's text."""
    check_program(as_text(program, "the program"))


def run(
    program: str, image: Any, *, question: str = "", choices: Iterable[object] | None = None, **settings: Any
) -> Answer:
    """Runs a program's text on an image. A failure is an error, not a fallback."""
    source = as_text(program, "the program")
    return _answer(request_about(image, question, program=source, options=requests.offering(choices)), settings)
