"""Brings a question into English and makes it stand alone, and gives yes and no back in the asker's language."""

import contextlib
from collections.abc import Iterator

from seewhy.context import RunContext
from seewhy.core.errors import InputError
from seewhy.core.question import Question
from seewhy.core.result import Result
from seewhy.execution.rendering import rendered
from seewhy.language.identification import is_plainly_english, language_name, language_of
from seewhy.language.parsing import parse
from seewhy.language.phrasing import listed
from seewhy.language.replies import yes_or_no
from seewhy.models.registry import backends_for
from seewhy.models.roles import LLM, TRANSLATOR, VLM
from seewhy.planning.plan import PLANNER
from seewhy.prompts import load_prompts

_MOST_TOKENS = 200
_LEAST_CHANCE = 0.25


@contextlib.contextmanager
def understood(context: RunContext, result: Result, task: str, image_count: int) -> Iterator[Question]:
    """Gives the question as the models need it. The answer's confidence then includes the doubt in a translation."""
    request = context.request
    text, earlier = request.question, request.options.get("earlier")
    is_given = request.program is not None or (not earlier and context.kept_correction(text, task, image_count))
    language, chance = "en" if is_given else language_of(text), 1.0
    if language == "en" and earlier and not is_plainly_english(text):
        language = earlier.get("language", "en")  # A follow-up may be too short to tell.
    if language != "en":
        result.details["language"] = language
        text, chance = _in_english(context, text, language)
    if earlier and text.strip():
        text = _standing_alone(context, text, earlier["question"], earlier["answer"])
    if text != request.question:
        result.details["understood_as"] = text
    yield parse(text)
    result.confidence *= chance
    if language != "en" and result.value is not None and not result.boxes:
        items = result.value if isinstance(result.value, list) else [result.value]
        result.answer = rendered([yes_or_no(item, language) if isinstance(item, bool) else item for item in items])


def _in_english(context: RunContext, text: str, language: str) -> tuple[str, float]:
    perception, settings = context.perception, context.settings
    if settings.llm and perception.model(LLM).capabilities.reads(language):
        return _rewritten(context, "translate", question=text), 1.0
    readable = {code for backend in backends_for(TRANSLATOR) for code in backend.capabilities.languages or ()}
    if language in readable:
        english, chance = perception.once(TRANSLATOR, (text,), lambda translator: translator.translate(text))
        if not chance:
            raise InputError(f"this {language_name(language)} question is too long to translate; split or shorten it")
        if chance < _LEAST_CHANCE:
            raise InputError(f"the question could not be put into English (at best {english!r}); try other words")
        return english, chance
    if settings.vlm and perception.model(VLM).capabilities.reads(language):
        return text, 1.0
    names = listed(["English", *sorted(map(language_name, readable))])
    raise InputError(
        f"the question seems to be in {language_name(language)}, and seewhy reads only {names}; "
        "ask in one of those, or name a model that reads it with --llm or --vlm"
    )


def _standing_alone(context: RunContext, text: str, question: str, answer: str) -> str:
    if context.settings.llm:
        return _rewritten(context, "follow_up", question=text, earlier_question=question, earlier_answer=answer)
    key = ("alone", text, question, answer)
    return context.perception.once(PLANNER, key, lambda planner: planner.standing_alone(text, question, answer))


def _rewritten(context: RunContext, template: str, **texts: str) -> str:
    reply = context.perception.llm_reply(load_prompts("planner")[template].format(**texts), _MOST_TOKENS)
    return reply.partition("\n")[0] or texts["question"]
