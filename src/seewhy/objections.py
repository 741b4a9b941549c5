"""Reasons why what a planned program returned does not answer its question."""

import re

from seewhy.core.errors import ProgramError
from seewhy.core.request import Request
from seewhy.evidence.verdict import Verdict
from seewhy.language import wording
from seewhy.media.images import Picture
from seewhy.perception import reading

_BEARER = re.compile(
    r"\b(?:does|do|on|of|in) (?:the|this|that|his|her|their) "
    r"(?!(?:image|picture|photo|photograph|screenshot|scan|page|document|text)\b)\w"
)
_CLOCK_TIME = re.compile(r"\d[:.]\d\d")
_LEAST_SURENESS = 0.5


def check_type(verdict: Verdict, request: Request) -> None:
    answer, form = verdict.reading.answer, wording.answer_form(request.question)
    if request.task == "locate":
        wanted = "" if verdict.reading.regions else "a patch"
    elif form == "number":
        wanted = "" if answer.lstrip("-").replace(".", "", 1).isdecimal() else "a number"
    elif form == "open":
        is_truth = verdict.reading.returned and isinstance(verdict.reading.returned.value, bool)
        wanted = "words" * bool(verdict.reading.regions or (is_truth and wording.asks_what(request.question)))
    else:
        wanted = "" if answer.lower() in ("yes", "no") else "yes or no"
    if wanted:
        raise ProgramError(f"it returned {answer[:40]!r} where the question calls for {wanted}")


def to_reading(verdict: Verdict, question: str, pictures: list[Picture]) -> str | None:
    """Against an answer that is simply all the text that was read."""
    lines, asked = verdict.lines_read_out, wording.normalise(question)
    if lines and "what time" in asked and not _CLOCK_TIME.search(verdict.reading.answer):
        return "the text that was read gives no time"
    # Of a page, the VLM would give only a few words.
    if not lines or reading.fill_a_page(lines, pictures[lines[0]["image"]]):
        return None
    if reading.sureness(lines) < _LEAST_SURENESS:
        return "the text reader was unsure of what it read"
    if _BEARER.search(asked) and reading.is_scattered(lines):
        return "there is text in several places, and the program cannot tell which is meant"
    return None
