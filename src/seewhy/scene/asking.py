"""Puts a question to the VLM or the answerer, and tidies what comes back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, area
from seewhy.core.errors import ModelError
from seewhy.core.question import Question
from seewhy.language import answers, choices
from seewhy.language.parsing import parse
from seewhy.media.images import Picture
from seewhy.models.roles import ANSWERER, VLM, ScoringVlm, View
from seewhy.prompts import load_prompts
from seewhy.scene import page_hints, reading
from seewhy.scene.perception import Perception

Shown = Sequence[tuple[Picture, Box]]
_DETAILED_FROM_PIXELS = {False: 1_000_000, True: 600_000}
"""For a photo, and for a page."""


@dataclass(frozen=True)
class VlmAnswer:
    question: Question
    text: str
    probability: float | None
    opinions: dict[str, float] = field(default_factory=dict)
    """By role, each model's own probability of the answer, if the answerer took part."""


def ask_vlm(perception: Perception, shown: Shown, question: Question) -> VlmAnswer:
    """Asks the VLM alone. A yes/no question gets "yes" or "no", however its choices spell those."""
    offered = () if question.is_binary else question.offered
    if offered and perception.model(VLM).capabilities.scores_answers:
        chances = vlm_chances(perception, shown, question, offered)
        best = max(offered, key=chances.__getitem__)
        return VlmAnswer(question, best, (chances[best] + 1e-9) / (sum(chances.values()) + 1e-9 * len(offered)))
    options = ("yes", "no") if question.is_binary else offered or question.choices
    reply = perception.vlm_reply(*_views_and_prompt(perception, shown, question), options, question.form == "long")
    if not reply.text.strip():
        raise ModelError("the VLM gave an empty answer")
    text = answers.tidied(reply.text, question.form)
    if offered and not (text := choices.meant_by(reply.text, offered) or choices.meant_by(text, offered) or ""):
        raise ModelError(f"the VLM answered {reply.text[:40]!r}, which is none of the choices")
    return VlmAnswer(question, text, reply.probability)


def vlm_chances(perception: Perception, shown: Shown, question: Question, replies: Sequence[str]) -> dict[str, float]:
    """Gives the probability of each reply, from a VLM that `scores_answers`."""
    views, prompt = _views_and_prompt(perception, shown, question)
    key = ("chances", *(view.key for view in views), prompt, tuple(replies))
    chances = perception.once(VLM, key, lambda vlm: cast(ScoringVlm, vlm).chances_of_replies(views, prompt, replies))
    return dict(zip(replies, chances, strict=True))


def vlm_chance_of_yes(perception: Perception, shown: Shown, question: Question) -> float:
    answer = ask_vlm(perception, shown, question)
    sureness = answer.probability or perception.model(VLM).capabilities.reliability
    return sureness if answer.text == "yes" else 1 - sureness


def _views_and_prompt(perception: Perception, shown: Shown, question: Question) -> tuple[list[View], str]:
    templates = load_prompts("vlm")
    are_pages = all(reading.is_a_document(perception, picture) for picture, _ in shown)
    is_read = question.is_about_text or are_pages
    if question.offered and not question.is_binary:
        prompt = templates["choices"].format(question=question.stem, choices="; ".join(question.offered))
    else:
        template = templates["reading" if is_read and question.form == "open" else question.form]
        prompt = question.stem if question.states_its_format else template.format(question=question.stem)
    if is_read and (text := page_hints.text_hint(perception, shown, question)):
        prompt = templates["text_hint"].format(text=text) + prompt
    least = _DETAILED_FROM_PIXELS[are_pages] if is_read and len(shown) == 1 else math.inf
    views = [view_of(picture, box, detailed=area(box) > least) for picture, box in shown]
    return views, prompt


def view_of(picture: Picture, box: Box, *, detailed: bool = False) -> View:
    return View((picture.digest, tuple(map(round, box))), lambda: picture.crop(box, 0.1), detailed)


def chance_of_yes(
    perception: Perception, picture: Picture, box: Box, question: str, *, at_a_glance: bool = False
) -> float:
    """Gives the answerer's chance of "yes" to a question about a box, seen with some of its surroundings."""
    yes, no = chances_of(perception, picture, box, question, ("yes", "no"), at_a_glance=at_a_glance)
    return (yes + 1e-12) / (yes + no + 2e-12)


def chances_of(
    perception: Perception,
    picture: Picture,
    box: Box,
    question: str,
    options: Sequence[str],
    *,
    at_a_glance: bool = False,
) -> list[float]:
    """Gives the answerer's probability of each option as its whole answer. They need not add up to one."""
    view = view_of(picture, box)
    key, encoded = ("chances", view.key, question, tuple(options), at_a_glance), partial(_encoded, perception, view)
    return perception.once(ANSWERER, key, lambda model: model.chances(encoded(at_a_glance), question, options))


def guesses(perception: Perception, picture: Picture, box: Box, question: str) -> list[tuple[str, float]]:
    """Gives the answerer's likeliest few answers with their probabilities, best first."""
    view = view_of(picture, box)
    key = ("guesses", view.key, question)
    return perception.once(ANSWERER, key, lambda model: model.guesses(_encoded(perception, view), question))


def _encoded(perception: Perception, view: View, at_a_glance: bool = False) -> Array:
    key = ("encoded", view.key, at_a_glance)
    return perception.once(ANSWERER, key, lambda model: model.encode(view.render(), at_a_glance))


def chance_of_seeing(perception: Perception, picture: Picture, noun: str) -> float:
    question = parse(load_prompts("vlm")["exists"].format(noun=noun))
    return vlm_chance_of_yes(perception, [(picture, picture.box)], question)
