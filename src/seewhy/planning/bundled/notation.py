"""The text that the bundled planner reads and writes, in training and in use.

It writes one expression. Each string starts with a space, so that its tokens are the question's own
tokens and the model copies them instead of respelling them.
"""

import re

from seewhy.language.wording import normalise

HAND_OVER = "ask"
_STRING = re.compile(r'" ?([^"]*)"')


def prompt_for(question: str, task: str, image_count: int) -> str:
    tag = "Locate" if task == "locate" else "Images" if image_count > 1 else "Question"
    return f"{tag} {normalise(question)}\n"


def to_model_text(expression: str) -> str:
    return _STRING.sub(r'" \1"', expression)


def from_model_text(text: str) -> str:
    return _STRING.sub(r'"\1"', text)
