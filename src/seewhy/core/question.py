"""A question, with all that its wording tells."""

from dataclasses import dataclass
from typing import Literal

AnswerForm = Literal["yes_no", "statement", "number", "open", "long"]


@dataclass(frozen=True)
class Question:
    text: str
    stem: str
    """The text without a list of choices that follows it."""
    plain: str
    """The stem in lower case, with single spaces and no closing punctuation."""
    form: AnswerForm
    """The sort of answer that it calls for; `long` is a sentence."""
    is_asked: bool
    """Whether it is a question or a request, not a statement or a bare phrase."""
    asks_what: bool
    """Or who, where and so on, to which neither yes nor no is an answer."""
    choices: tuple[str, ...]
    """The options of a plain either-or question, which guide the VLM."""
    offered: tuple[str, ...]
    """The choices that were listed in the question or given with it. The answer must be one of them."""
    has_options: bool
    """Whether it offers alternatives in any way, so that one of them may be the answer."""
    takes_logic: bool
    is_about_text: bool
    may_be_written: bool
    """Whether it asks for something that is often read off an object, such as a name or a number."""
    asks_the_time: bool
    states_its_format: bool
    """Whether it says itself to answer yes or no."""
    presupposed: tuple[str, ...]
    """The phrases that follow "the", unless the question is about absence."""

    @property
    def is_binary(self) -> bool:
        return self.form in ("yes_no", "statement")
