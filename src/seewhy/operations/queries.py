"""The operations that put a program's own question to the VLM or the language model."""

from __future__ import annotations

from itertools import chain

from seewhy.core.boxes import Region
from seewhy.core.errors import ProgramError
from seewhy.core.question import Question
from seewhy.execution.call import Call
from seewhy.execution.looks import NEVER_IN_VARIATIONS
from seewhy.execution.operation import Regions, operation
from seewhy.language import answers
from seewhy.language.parsing import parse
from seewhy.models.roles import LLM, VLM
from seewhy.prompts import load_prompts
from seewhy.scene.consulting import consult

_LONG_TOKENS, _SHORT_TOKENS = 128, 16


def ask_about(call: Call, regions: list[Region], question: str) -> str:
    shown = [(call.picture(region), region.box) for region in regions]
    key = ("query", question, *((region.image, region.box) for region in regions))
    answer = call.once(key, lambda: consult(call.perception, shown, parse(question)), NEVER_IN_VARIATIONS)
    chance = answer.probability or call.perception.model(VLM).capabilities.reliability
    call.rests_on("vlm", chance)
    if [box for _, box in shown] == [picture.box for picture in call.looks.pictures]:
        call.trace.whole_scene_answer = answer.text
    call.show(answer.text, regions, [chance] * len(regions))
    return answer.text


@operation("ImagePatch", role=VLM)
def simple_query(call: Call, patch: Region, question: str | None = None) -> str:
    """The vision-language model's short answer about this patch. With no question: what is this?"""
    return ask_about(call, [patch], (question or "").strip() or load_prompts("vlm")["kind"])


@operation(role=VLM)
def query_together(call: Call, patches: Regions, question: str) -> str:
    """The vision-language model's short answer about several patches, shown to it in order."""
    if not patches:
        raise ProgramError("query_together needs at least one patch")
    return ask_about(call, patches, question)


@operation(role=LLM, style="plain")
def llm_query(call: Call, question: str, long_answer: bool = True) -> str:
    """A language model's answer from general knowledge. It does not see the image."""
    asked = parse(question)
    # Programs compare the answer to a yes/no question with "yes", whatever length they ask for.
    is_short = not long_answer or (asked.form == "yes_no" and "?" not in question.rstrip("? \n"))
    messages = [*(_examples(asked) if is_short else ()), {"role": "user", "content": question}]
    tokens = _SHORT_TOKENS if is_short else _LONG_TOKENS

    def complete() -> str:
        return call.perception.once(LLM, (question, is_short), lambda llm: llm.complete(messages, tokens)).strip()

    reply = call.once(("llm", question, is_short), complete, NEVER_IN_VARIATIONS)
    call.rests_on("llm", call.perception.model(LLM).capabilities.reliability)
    return answers.tidied(reply.partition("\n")[0], asked.form) if is_short else reply


def _examples(question: Question) -> list[dict[str, str]]:
    prompts = load_prompts("llm")
    turns = (
        zip(("user", "assistant"), pair, strict=True) for pair in prompts["yes_no" if question.is_binary else "words"]
    )
    messages = [("system", prompts["system"]), *chain.from_iterable(turns)]
    return [{"role": role, "content": content} for role, content in messages]
