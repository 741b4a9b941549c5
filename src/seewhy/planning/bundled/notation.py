"""The text that the bundled planner reads and writes, in training and in use.

It writes one expression. Each string starts with a space, so that its tokens are the question's own
tokens and the model copies them instead of respelling them.
"""

import re

from seewhy.language.wording import normalise

HAND_OVER = "ask"
STANDS_ALONE = " same"
_TAGS = {"locate": "Locate", "video": "Video"}
_STRING = re.compile(r'" ?([^"]*)"')


def prompt_for(question: str, task: str, image_count: int) -> str:
    tag = _TAGS.get(task, "Images" if image_count > 1 else "Question")
    return f"{tag} {normalise(question, keep_quotes=True)}\n"


def follow_up_prompt(question: str, earlier_question: str, earlier_answer: str) -> str:
    earlier, answer, later = (
        normalise(text, keep_quotes=True) for text in (earlier_question, earlier_answer, question)
    )
    return f"Before {earlier}? {answer}\nThen {later}\nAlone"


def follow_up_text(standing_alone: str | None) -> str:
    return f" {normalise(standing_alone, keep_quotes=True)}" if standing_alone else STANDS_ALONE


def to_model_text(expression: str) -> str:
    return _STRING.sub(r'" \1"', expression)


def from_model_text(text: str) -> str:
    return _STRING.sub(r'"\1"', text)
