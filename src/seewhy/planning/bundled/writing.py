"""Completes a plan that looks for written words, with what the planner cannot express."""

import re

from seewhy.language import wording
from seewhy.language.colors import EVERYDAY_WORDS

_SAYS = re.compile(r'\.says\("([^"]*)"\)')
_COLORED_THING = re.compile(rf"\b(?:the|an?|his|her) ({'|'.join(EVERYDAY_WORDS)}) (\w+)")


def completed(question: str, expression: str) -> str:
    return _with_color(question, _with_whole_quotations(question, expression))


def _with_whole_quotations(question: str, expression: str) -> str:
    """The planner reads no quotation marks, so it may look for only a part of what they enclose."""
    quoted = [" ".join(wording.words(wording.normalise(text))) for text in wording.quotations(question)]

    def whole(call: re.Match[str]) -> str:
        return next((f'.says("{text}")' for text in quoted if f" {call[1]} " in f" {text} "), call[0])

    return _SAYS.sub(whole, expression)


def _with_color(question: str, expression: str) -> str:
    """The reader cannot tell "the green sign" from the red one, and the VLM agrees to either if it is asked yes
    or no.
    """
    sought = _SAYS.fullmatch(expression.removeprefix("scene"))
    thing = _COLORED_THING.search(wording.normalise(question))
    if not sought or not thing or thing[1] in wording.words(sought[1]):
        return expression
    return f'{expression} and scene.simple_query("What color is the {thing[2]} that says {sought[1]}?") == "{thing[1]}"'
