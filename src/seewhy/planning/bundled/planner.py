"""The bundled planner: SmolLM2 with our adapter. It hands over what its likeliest programs disagree about."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from seewhy import fitted
from seewhy.core.errors import RefusedError
from seewhy.core.odds import logit, predict
from seewhy.execution.validation import check_program
from seewhy.language import wording
from seewhy.language.identification import language_of
from seewhy.language.parsing import as_count
from seewhy.language.plain_forms import plain_form
from seewhy.planning import synthetic
from seewhy.planning.bundled import notation, readings
from seewhy.planning.bundled.decoding import Writer
from seewhy.planning.bundled.grammar import grammar_for
from seewhy.planning.bundled.order import in_the_order_asked
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.plan import Plan
from seewhy.runtime.bundle import Bundle

_MOST_WORDS = 48
_MOST_DRAFTS = 4
_SURE = 0.8
_SCENES_TO_TRY, _SCENES_TO_COMPARE = 3, 24
_LEAST_CHANCE = {"ask": 0.5, "video": 0.5, "locate": 0.1}
"""`locate` has only a weak fallback, since the VLM gives no boxes."""
_ONE_LINE = r"start: /[^\n]{1,400}/"


@dataclass
class Meaning:
    """Drafts that behave alike. `program` is the likeliest of them, or None for handing over."""

    program: str | None
    probability: float


class BundledPlanner:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._writer = Writer(bundle, source)

    def plan(self, question: str, task: str, image_count: int) -> Plan:
        def handed_over(reason: str, probability: float = 1.0) -> Plan:
            return Plan(hand_over_program(question, task, image_count), probability, reason)

        if len(wording.words(question)) > _MOST_WORDS:
            return handed_over(f"the planner reads at most {_MOST_WORDS} words")
        plain = plain_form(question, task) if image_count == 1 else None
        if plain and plain.is_of_a_common_thing:
            return Plan(as_program(plain.expression, 1))
        if language_of(question) != "en":
            return handed_over("the planner reads only English")
        meanings = self.meanings(as_count(question) or question, task, image_count)
        meanings = [meaning for meaning in meanings if not readings.contradicts(meaning.program, question)]
        others = readings.worth_trying((meaning.program, meaning.probability) for meaning in meanings)
        if plain and _is_lost(meanings):
            return Plan(as_program(plain.expression, 1), _SURE, readings=others)
        if not meanings:
            return handed_over("the planner could not put the question into a program")
        if meanings[0].program is None:
            reason = "the question needs more than finding, counting, comparing or reading"
            return replace(handed_over(reason, meanings[0].probability), readings=others)
        chance = predict(fitted.load_json("planner")["doubt"], doubt_features(meanings))
        if chance < _LEAST_CHANCE[task]:
            return replace(handed_over("the planner was unsure what the question means", chance), readings=others)
        return Plan(meanings[0].program, chance, readings=others)

    def meanings(self, question: str, task: str, image_count: int) -> list[Meaning]:
        """Drafts programs until one meaning is nearly sure, and gives the meanings, likeliest first."""
        meanings: list[Meaning] = []
        drafts = self._writer.texts(
            notation.prompt_for(question, task, image_count), grammar_for(task, image_count > 1)
        )
        for text, probability in islice(drafts, _MOST_DRAFTS):
            expression = in_the_order_asked(notation.from_model_text(text), question)
            program = None if text == notation.HAND_OVER else as_program(expression, image_count)
            if program and not _runs(program, image_count):
                continue
            same = next((known for known in meanings if _mean_the_same(known.program, program, image_count)), None)
            if same:
                same.probability += probability
            else:
                meanings.append(Meaning(program, probability))
            if max(meaning.probability for meaning in meanings) >= _SURE:
                break
        return sorted(meanings, key=lambda meaning: -meaning.probability)

    def standing_alone(self, question: str, earlier_question: str, earlier_answer: str) -> str:
        if len(wording.words(f"{question} {earlier_question}")) > _MOST_WORDS:
            return question
        prompt = notation.follow_up_prompt(question, earlier_question, " ".join(earlier_answer.split()[:8]))
        text, _ = next(self._writer.texts(prompt, _ONE_LINE), (notation.STANDS_ALONE, 0))
        is_unchanged = text in (notation.STANDS_ALONE, notation.follow_up_text(question))
        return question if is_unchanged or not text.strip() else f"{text.strip()[0].upper()}{text.strip()[1:]}?"


def _is_lost(meanings: list[Meaning]) -> bool:
    """Tells whether the model neither is sure nor leans to handing over, as when it cannot spell a rare noun."""
    return not meanings or meanings[0].probability < (_SURE if meanings[0].program else 0.5)


def doubt_features(meanings: list[Meaning]) -> dict[str, float]:
    """Describes how the best meaning stands. `training/planner/calibrate.py` fits their weights."""
    best, *rivals = meanings
    return {"probability": logit(best.probability, 0.002), "rivals": sum(rival.probability for rival in rivals)}


def _runs(program: str, image_count: int) -> bool:
    try:
        check_program(program)
        synthetic.answers_of(program, program, image_count, _SCENES_TO_TRY)
    except (RefusedError, synthetic.BrokenProgramError):
        return False
    return True


def _mean_the_same(first: str | None, second: str | None, image_count: int) -> bool:
    return bool(first and second and synthetic.behave_alike(first, second, image_count, _SCENES_TO_COMPARE))
