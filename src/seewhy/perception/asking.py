"""Puts a question to the VLM, and tidies what comes back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seewhy.core.boxes import Box, Region, area
from seewhy.core.errors import ModelError
from seewhy.language import nouns, wording
from seewhy.language.numbers import NUMBER_WORDS
from seewhy.media.images import Picture
from seewhy.perception.attributes import colour_word
from seewhy.perception.protocols import View
from seewhy.perception.reading import lines_in
from seewhy.perception.senses import Senses
from seewhy.pragmatics.lexicon import EVERYDAY_WORDS
from seewhy.prompts import load_prompts

_ABOUT_TEXT = re.compile(
    r"\b(?:says?|written|writing|read|text|words?|letters?|title|label|mail|envelope|address(?:ed)?|receipt|invoice|"
    r"price|date|expir\w+|ingredients|brand|author|headline|licen[sc]e plate|speed limit|error|screenshot|document)\b"
)
_WANTS_SENTENCE = re.compile(
    r"\b(?:why|describe|explain|caption|summari[sz]e|tell me about|happening|going on|differen(?:t|ce) between)\b"
)
_DETAILED_FROM_PIXELS = 1_000_000
_COLOUR_CLAIM = re.compile(
    r"(?:is |are )?(?P<subject>the (?:(?! is | are | not | or | and | in | on |"
    r" wearing ).)+?)(?: is| are)? (?P<colour>\w+)"
)
_HINT_CHARACTERS = 600
_SMALL_PRINT = 0.035


@dataclass(frozen=True)
class VlmAnswer:
    question: str
    text: str
    probability: float | None
    form: str
    chances: Mapping[str, float] | None = None
    """Of each small number, if the answer is one."""


def ask_vlm(senses: Senses, shown: Sequence[tuple[Picture, Box]], question: str) -> VlmAnswer:
    templates, lowered = load_prompts("vlm"), question.lower()
    form: str = wording.answer_form(question)
    if form == "open" and _WANTS_SENTENCE.search(lowered):
        form = "long"
    if form in ("yes_no", "statement") and (checked := _check_colour(senses, shown, question, form)):
        return checked
    is_about_text = bool(_ABOUT_TEXT.search(lowered))
    template = templates["reading" if is_about_text and form == "open" else form]
    prompt = question.strip() if "yes or no" in lowered else template.format(question=question.strip())
    # The VLM reads large print better unprompted; small print it cannot see.
    lines = [(line, box) for picture, box in shown for line in lines_in(senses, picture, box)] if is_about_text else []
    if any(line["box"][3] - line["box"][1] < _SMALL_PRINT * (box[3] - box[1]) for line, box in lines):
        prompt = (
            templates["text_hint"].format(text=", ".join(line["text"] for line, _ in lines)[:_HINT_CHARACTERS]) + prompt
        )
    views = [
        view_of(picture, box, detailed=is_about_text and len(shown) == 1 and area(box) > _DETAILED_FROM_PIXELS)
        for picture, box in shown
    ]
    options = ["yes", "no"] if form in ("yes_no", "statement") else wording.choices_in(question)
    reply = senses.vlm_reply(views, prompt, options, form == "long")
    return VlmAnswer(question, _tidied(reply.text, form), reply.probability, form, reply.chances)


def _check_colour(senses: Senses, shown: Sequence[tuple[Picture, Box]], question: str, form: str) -> VlmAnswer | None:
    """A small VLM agrees with almost any colour that is put to it, so it is asked which colour it sees instead."""
    claim = _COLOUR_CLAIM.fullmatch(wording.normalise(question))
    if not claim or colour_word(claim["colour"]) not in EVERYDAY_WORDS:
        return None
    prompt = load_prompts("vlm")["colour"].format(subject=claim["subject"])
    reply, probability, _ = senses.vlm_reply([view_of(picture, box) for picture, box in shown], prompt, EVERYDAY_WORDS)
    is_named = colour_word(claim["colour"]) in map(colour_word, wording.words(reply.lower()))
    return VlmAnswer(question, "yes" if is_named else "no", probability and 0.5 + probability / 2, form)


def view_of(picture: Picture, box: Box, *, detailed: bool = False) -> View:
    return View((picture.digest, tuple(map(round, box))), lambda: picture.crop(box, 0.1), detailed)


def _tidied(reply: str, form: str) -> str:
    text = " ".join(reply.split())
    if not text:
        raise ModelError("the VLM gave an empty answer")
    if form == "long":
        return text[: text.rindex(".") + 1] if "." in text else text
    # The first sentence; a full stop after a title or an initial does not end it.
    text = re.split(r"(?:(?<=\w{4})|(?<=\d)|(?<=^[Nn]o)|(?<=^[Yy]es))\. ", text)[0]
    text = text.strip("*\"' .").lower() or text
    if form in ("yes_no", "statement") and (word := re.match(r"(yes|true)\b|(no|false)\b", text)):
        return "yes" if word[1] else "no"
    if form == "number":
        numbers = (
            word if word.isdecimal() else str((NUMBER_WORDS | {"none": 0, "no": 0}).get(word, ""))
            for word in wording.words(text)
        )
        return next(filter(None, numbers), text)
    return text


def chance_of_seeing(senses: Senses, picture: Picture, region: Region, name: str) -> float:
    question = load_prompts("vlm")["exists"].format(noun=nouns.singular(nouns.cleaned(name)))
    answer = ask_vlm(senses, [(picture, region.box)], question)
    sureness = answer.probability or 0.85
    return sureness if answer.text == "yes" else 1 - sureness
