"""Turns GQA's functional programs into plans, where the planner's language can say them."""

import re

from seewhy.language.wording import normalise
from seewhy.planning.bundled.notation import HAND_OVER
from training.planner.slots import Phrase
from training.planner.vocabulary import ENGLISH, RELATIONS

PREPOSITIONS = {wording: relation for relation, wordings in RELATIONS.items() for wording in wordings} | {
    "at the side of": "near",
    "connected to": "touching",
    "contains": "containing",
    "bigger than": "larger than",
    "larger than": "larger than",
    "smaller than": "smaller than",
    "taller than": "taller than",
}
_ORDERS = {"left": "leftmost", "right": "rightmost", "top": "topmost", "bottom": "bottommost", "middle": "middle"}
_WHOLE_SCENE = {"scene", "he", "she", "they", "it", "this"}


class UnsayableError(Exception):
    """The language cannot say the question, so it goes to the VLM."""


class UnclearError(Exception):
    """The program does not line up with the question's words, so the question teaches nothing."""


def _as_written(name: str, question: str) -> str:
    if name in _WHOLE_SCENE or name == "_":
        raise UnsayableError
    for form in (name, ENGLISH.plural_noun(name), ENGLISH.singular_noun(name)):
        if form and re.search(rf"\b{re.escape(str(form))}\b(?!')", question):
            return str(form)
    raise UnclearError


def _description(value: str, question: str) -> str:
    if f"made of {value}" in question:
        return f"made of {value}"
    return _as_written("wooden" if value == "wood" and "wooden" in question else value, question)


def _relation(verb: str, landmark: Phrase, question: str) -> tuple[str, str]:
    """A description and a spatial relation, either of which may be empty."""
    posture, _, rest = verb.partition(" ")
    if verb in PREPOSITIONS:
        return "", PREPOSITIONS[verb]
    if rest in PREPOSITIONS:
        return _as_written(posture, question), PREPOSITIONS[rest]
    span = re.search(rf"\b{verb} (?:\w+ ){{0,2}}{re.escape(landmark.noun)}\b", question)
    if not span or landmark.calls or verb == "of":
        raise UnclearError
    return span.group(), ""


def _step(operation: str, argument: str, inputs: list[Phrase], question: str) -> Phrase | str:
    verb, _, kind = operation.partition(" ")
    if verb == "select":
        return Phrase("", _as_written(argument, question))
    subject = inputs[0]
    one = subject.expression("one", "scene")
    positional = kind in ("hposition", "vposition")
    if verb == "filter":
        negated = argument.startswith("not(")
        if positional:
            return Phrase("", subject.noun, subject.calls, f'.pick("{_ORDERS[argument]}")')
        value = _description(argument[4:-1] if negated else argument, question)
        call = f'.where{"_not" * negated}("{value}")'
        precedes_noun = question.find(value) < question.find(subject.noun)
        spatial_from = next(
            (at for at, made in enumerate(subject.calls) if precedes_noun and "related" in made), len(subject.calls)
        )
        return Phrase("", subject.noun, [*subject.calls[:spatial_from], call, *subject.calls[spatial_from:]])
    if verb == "relate" or kind == "rel":
        name, relation, role = argument.split(",")
        other = Phrase("", _as_written(name, question))
        if verb == "relate" and role != "s":
            raise UnsayableError
        if subject.pick:
            raise UnclearError
        figure, ground = (other, subject) if role == "s" else (subject, other)
        pair = f'{figure.expression("one", "scene")}.is_related("{{}}", {ground.expression("one", "scene")})'
        if verb == "choose":
            if "left" in relation:
                return f'"left" if {pair.format("left of")} else "right"'
            if "behind" in relation and "front" in relation:
                return f'"behind" if {pair.format("behind")} else "front"'
            raise UnclearError
        described, spatial = _relation(relation, ground, question)
        if verb == "verify":
            if described and spatial:
                raise UnclearError
            return pair.format(spatial) if spatial else f'{figure.expression("one", "scene")}.matches("{described}")'
        calls = [f'.where("{described}")'] * bool(described) + [
            f'.related("{spatial}", {ground.expression("set", "scene")})'
        ] * bool(spatial)
        return Phrase("", other.noun, calls)
    if verb == "exist":
        if subject.pick:
            raise UnclearError
        return subject.expression("any", "scene")
    if verb == "verify":
        return f'{one}.is_at("{argument}")' if positional else f'{one}.matches("{_description(argument, question)}")'
    if kind == "hposition" or (verb, argument) == ("query", "hposition"):
        return f'"left" if {one}.is_at("left") else "right"'
    if kind == "vposition":
        return f'"top" if {one}.is_at("top") else "bottom"'
    if (verb, argument) == ("query", "color"):
        return f"{one}.color()"
    if verb == "choose" and "|" in argument and kind != "name":
        first, second = sorted((_as_written(option, question) for option in argument.split("|")), key=question.rfind)
        return f'{one}.best_text_match(["{first}", "{second}"])'
    if kind == "color" and len(inputs) == 2:
        return f"{one}.color() {'==' if verb == 'same' else '!='} {inputs[1].expression('one', 'scene')}.color()"
    raise UnsayableError


def convert(text: str, functional_program: str) -> str | None:
    """The plan for a GQA question, or None where its program is no safe guide."""
    question = normalise(text)
    if re.search(r"query: (?!color|hposition)", functional_program):
        return HAND_OVER
    results: list[Phrase | str] = []
    try:
        for step in functional_program.split("->"):
            operation, _, rest = step.partition(":")
            sources = [results[int(index)] for index in re.findall(r"\d+", "".join(re.findall(r"\[.*\]", rest)))]
            argument = re.sub(r"\([\d,\- ]*\)|\[.*\]", "", rest).strip().lower()
            if operation in ("and", "or"):
                parts = sorted(
                    map(str, sources), key=lambda part: [question.find(word) for word in re.findall(r'"(.*?)"', part)]
                )
                results.append(f" {operation} ".join(parts))
            else:
                results.append(
                    _step(operation, argument, [source for source in sources if isinstance(source, Phrase)], question)
                )
    except UnsayableError:
        return HAND_OVER
    except (UnclearError, KeyError):
        return None
    return results[-1] if isinstance(results[-1], str) else None
