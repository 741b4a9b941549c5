"""Plans with any chat model, from the API's reference and the most similar worked examples."""

import math
import random
import re
import textwrap
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from seewhy.api.reference import VIDEO_ENTRIES, as_stub
from seewhy.core.errors import RefusedError
from seewhy.core.question import Question
from seewhy.execution.operation import api_entries, operations
from seewhy.execution.validation import check_program
from seewhy.language import wording
from seewhy.language.parsing import parse
from seewhy.models.roles import TEXT, LanguageModel
from seewhy.planning.plan import Plan
from seewhy.prompts import load_prompts

SAMPLING_TEMPERATURE = 0.7
_EXAMPLES_SHOWN, _EXAMPLES_FOR_A_VIDEO = 8, 5
_ABRIDGEMENTS = ((r':\n +"""(.*)"""', r" # \1"), (r"(?m)^ +(def )?", " "), (r": str(?=[,)])", ""))
_MOST_TOKENS = 300
_FUNCTION = re.compile(r"^[ \t]*def execute_command\b", re.MULTILINE)
Messages = list[dict[str, str]]


@runtime_checkable
class SamplingModel(Protocol):
    """A language model that can also give other replies than its likeliest."""

    def sample(self, messages: Messages, max_tokens: int) -> str: ...


def _api_for(task: str) -> str:
    """Writes the calls that a planner needs, one a line, so that prompt and reply fit a local server's 4k context."""
    left_out = load_prompts("planner")["left_out"]
    entries, unwanted = api_entries(), set(left_out["always"])
    if task == "video":
        reading = {name for name, declared in operations().items() if declared.role is TEXT}
        entries, unwanted = [*entries, *VIDEO_ENTRIES], unwanted | reading - set(left_out["but_read_in_video"])
    stub = as_stub([entry for entry in entries if entry.name not in unwanted])
    for pattern, replacement in _ABRIDGEMENTS:
        stub = re.sub(pattern, replacement, stub)
    return stub


def _similar_examples(question: str, task: str, image_count: int) -> list[dict[str, str]]:
    """Picks the examples most like the question, the likest last, where a model heeds them most.

    Rare shared words count more than common ones.
    """
    examples = [one for one in load_prompts("examples")["example"] if task == "video" or one.get("task") != "video"]
    vocabularies = [set(wording.words(example["question"].lower())) for example in examples]
    asked = set(wording.words(question.lower()))

    def likeness(place: int) -> tuple[bool, float]:
        example = examples[place]
        same_setting = (example.get("task", "ask"), example.get("images", 1) > 1) == (task, image_count > 1)
        rarities = (
            math.log(len(examples) / sum(word in words for words in vocabularies))
            for word in asked & vocabularies[place]
        )
        return same_setting, sum(rarities) / math.sqrt(len(vocabularies[place]))

    shown = _EXAMPLES_FOR_A_VIDEO if task == "video" else _EXAMPLES_SHOWN
    return [examples[place] for place in sorted(range(len(examples)), key=likeness)[-shown:]]


def _request(question: str, task: str, image_count: int) -> dict[str, str]:
    template = load_prompts("planner")
    returns = template["returns"]["locate" if task == "locate" else parse(question).form]
    given = template["video"] if task == "video" else template["images"].format(count=image_count)
    content = template["request"].format(question=" ".join(question.split()), given=given, returns=returns)
    return {"role": "user", "content": content}


def _reply(program: str) -> dict[str, str]:
    return {"role": "assistant", "content": f"```python\n{program}```"}


def messages_for(question: str, task: str, image_count: int, draft: int = 0) -> Messages:
    """Gives the prompt. Each later draft sees the examples in another order, so that even a greedy model varies."""
    system = load_prompts("planner")["system"].format(api=_api_for(task))
    messages, examples = [{"role": "system", "content": system}], _similar_examples(question, task, image_count)
    if draft:
        random.Random(draft).shuffle(examples)
    for example in examples:
        messages.append(_request(example["question"], example.get("task", "ask"), int(example.get("images", 1))))
        messages.append(_reply(example["program"]))
    return [*messages, _request(question, task, image_count)]


def with_feedback(messages: Messages, program: str, problem: str, calls: Sequence[str]) -> Messages:
    """Goes on from a prompt with how its program failed, and asks for a revision."""
    feedback = load_prompts("planner")["revise"].format(problem=problem, calls="\n".join(calls) or "none")
    return [*messages, _reply(program), {"role": "user", "content": feedback}]


def extract_program(reply: str) -> str:
    """The code in a reply, without fences, chatter, or a demonstration call after the function."""
    blocks = re.findall(r"```[^\n]*\n(.*?)(?:```|\Z)", reply, re.DOTALL)
    text = next(
        (block for block in blocks if _FUNCTION.search(block)),
        reply if _FUNCTION.search(reply) else [*blocks, reply][0],
    )
    start = re.search(r"^[ \t]*(?:def \w+\(|import \w|from \w+ import )", text, re.MULTILINE)
    lines = textwrap.dedent(text[start.start() if start else 0 :]).splitlines()
    entry = next((place for place, line in enumerate(lines) if _FUNCTION.match(line)), len(lines))
    after = (place for place in range(entry + 1, len(lines)) if re.match(r"(?!def |#|\))\S", lines[place]))
    return "\n".join(lines[: next(after, len(lines))]).strip() + "\n"


def plan_with(model: LanguageModel, question: Question, task: str, image_count: int) -> Plan:
    return write(model, messages_for(question.text, task, image_count))


def write(model: LanguageModel, messages: Messages, draft: int = 0) -> Plan:
    """Asks the model for a program, and once more if the first is refused. Later drafts are sampled if they can be."""
    complete = model.sample if draft and isinstance(model, SamplingModel) else model.complete
    for _ in range(2):
        reply = complete(messages, _MOST_TOKENS)
        program = extract_program(reply)
        try:
            check_program(program)
        except RefusedError as error:
            refusal = str(error)
            messages = [
                *messages,
                {"role": "assistant", "content": reply},
                {"role": "user", "content": load_prompts("planner")["repair"].format(error=refusal)},
            ]
        else:
            return Plan(program)
    return Plan(program, refused=refusal)
