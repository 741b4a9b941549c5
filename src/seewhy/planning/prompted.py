"""Plans with any chat model, from the API's reference and the most similar worked examples."""

import math
import re
import textwrap

from seewhy.api.reference import as_stub
from seewhy.core.errors import RefusedError
from seewhy.core.question import Question
from seewhy.execution.operation import api_entries
from seewhy.execution.validation import check_program
from seewhy.language import wording
from seewhy.language.parsing import parse
from seewhy.models.roles import LanguageModel
from seewhy.planning.plan import Plan
from seewhy.prompts import load_prompts

_EXAMPLES_SHOWN = 8
_MOST_TOKENS = 300
_FUNCTION = re.compile(r"^[ \t]*def execute_command\b", re.MULTILINE)


def _similar_examples(question: str, task: str, image_count: int) -> list[dict[str, str]]:
    """Picks the examples most like the question, the likest last, where a model heeds them most.

    Rare shared words count more than common ones.
    """
    examples = load_prompts("examples")["example"]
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

    return [examples[place] for place in sorted(range(len(examples)), key=likeness)[-_EXAMPLES_SHOWN:]]


def _request(question: str, task: str, image_count: int) -> dict[str, str]:
    template = load_prompts("planner")
    returns = template["returns"]["locate" if task == "locate" else parse(question).form]
    return {
        "role": "user",
        "content": template["request"].format(question=" ".join(question.split()), images=image_count, returns=returns),
    }


def messages_for(question: str, task: str, image_count: int) -> list[dict[str, str]]:
    messages = [{"role": "system", "content": load_prompts("planner")["system"].format(api=as_stub(api_entries()))}]
    for example in _similar_examples(question, task, image_count):
        messages.append(_request(example["question"], example.get("task", "ask"), int(example.get("images", 1))))
        messages.append({"role": "assistant", "content": f"```python\n{example['program']}```"})
    return [*messages, _request(question, task, image_count)]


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
    """Asks the model for a program, and once more if the first is refused."""
    messages = messages_for(question.text, task, image_count)
    for _ in range(2):
        reply = model.complete(messages, _MOST_TOKENS)
        program = extract_program(reply)
        try:
            check_program(program)
        except RefusedError as error:
            refusal = str(error)
            messages += [
                {"role": "assistant", "content": reply},
                {"role": "user", "content": load_prompts("planner")["repair"].format(error=refusal)},
            ]
        else:
            return Plan(program)
    return Plan(program, refused=refusal)
