"""Puts a question to the VLM, and tidies what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, area
from seewhy.core.errors import ModelError
from seewhy.core.question import Question
from seewhy.language import answers, wording
from seewhy.language.colors import EVERYDAY_WORDS, everyday_word
from seewhy.language.parsing import parse
from seewhy.media.images import Picture
from seewhy.models.roles import ANSWERER, VLM, View
from seewhy.prompts import load_prompts
from seewhy.scene.perception import Perception
from seewhy.scene.reading import lines_in

Shown = Sequence[tuple[Picture, Box]]
_DETAILED_FROM_PIXELS = 1_000_000
_HINT_CHARACTERS = 600
_SMALL_PRINT = 0.035


@dataclass(frozen=True)
class VlmAnswer:
    question: Question
    text: str
    probability: float | None


def ask_vlm(perception: Perception, shown: Shown, question: Question) -> VlmAnswer:
    if question.is_binary and question.color_claim and perception.model(VLM).capabilities.is_suggestible:
        return _ask_which_color(perception, shown, question, *question.color_claim)
    templates = load_prompts("vlm")
    template = templates["reading" if question.is_about_text and question.form == "open" else question.form]
    prompt = question.text if question.states_its_format else template.format(question=question.text)
    if question.is_about_text:
        prompt = _small_print(perception, shown) + prompt
    is_detailed = question.is_about_text and len(shown) == 1
    views = [
        view_of(picture, box, detailed=is_detailed and area(box) > _DETAILED_FROM_PIXELS) for picture, box in shown
    ]
    options = ("yes", "no") if question.is_binary else question.choices
    reply = perception.vlm_reply(views, prompt, options, question.form == "long")
    if not reply.text.strip():
        raise ModelError("the VLM gave an empty answer")
    return VlmAnswer(question, answers.tidied(reply.text, question.form), reply.probability)


def _small_print(perception: Perception, shown: Shown) -> str:
    """Gives the reader's text as a hint if some is too small for the VLM, which reads large print better unprompted."""
    lines = [(line, box) for picture, box in shown for line in lines_in(perception, picture, box)]
    if not any(line["box"][3] - line["box"][1] < _SMALL_PRINT * (box[3] - box[1]) for line, box in lines):
        return ""
    return load_prompts("vlm")["text_hint"].format(text=", ".join(line["text"] for line, _ in lines)[:_HINT_CHARACTERS])


def _ask_which_color(perception: Perception, shown: Shown, question: Question, subject: str, color: str) -> VlmAnswer:
    prompt = load_prompts("vlm")["color"].format(subject=subject)
    reply, probability = perception.vlm_reply([view_of(*view) for view in shown], prompt, EVERYDAY_WORDS)
    is_named = color in map(everyday_word, wording.words(reply.lower()))
    return VlmAnswer(question, "yes" if is_named else "no", probability and 0.5 + probability / 2)


def view_of(picture: Picture, box: Box, *, detailed: bool = False) -> View:
    return View((picture.digest, tuple(map(round, box))), lambda: picture.crop(box, 0.1), detailed)


def chance_of_yes(perception: Perception, picture: Picture, box: Box, question: str) -> float:
    """Gives the answerer's chance of "yes" to a question about a box, seen with some of its surroundings."""
    yes, no = chances_of(perception, picture, box, question, ("yes", "no"))
    return (yes + 1e-12) / (yes + no + 2e-12)


def chances_of(
    perception: Perception, picture: Picture, box: Box, question: str, options: Sequence[str]
) -> list[float]:
    """Gives the answerer's probability of each option as its whole answer. They need not add up to one."""
    view = view_of(picture, box)
    key = ("chances", view.key, question, tuple(options))
    return perception.once(ANSWERER, key, lambda model: model.chances(_encoded(perception, view), question, options))


def _encoded(perception: Perception, view: View) -> Array:
    return perception.once(ANSWERER, ("encoded", view.key), lambda model: model.encode(view.render()))


def chance_of_seeing(perception: Perception, picture: Picture, noun: str) -> float:
    question = parse(load_prompts("vlm")["exists"].format(noun=noun))
    answer = ask_vlm(perception, [(picture, picture.box)], question)
    sureness = answer.probability or perception.model(VLM).capabilities.reliability
    return sureness if answer.text == "yes" else 1 - sureness
