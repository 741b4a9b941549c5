"""Alt text and captions: what perception is sure of, chosen for the surrounding text."""

from dataclasses import dataclass

import numpy as np

from seewhy.context import RunContext
from seewhy.core.boxes import Region, area
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.core.text import TextLine
from seewhy.language import captions, nouns
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.phrasing import as_sentence, gist, listed, with_article
from seewhy.media.images import Picture
from seewhy.models.roles import VLM
from seewhy.pragmatics import rsa
from seewhy.prompts import load_prompts
from seewhy.scene import attributes, layout, premises
from seewhy.scene.asking import view_of
from seewhy.scene.drawings import drawn_shapes
from seewhy.scene.emptiness import emptiness, nothing_shown
from seewhy.scene.graphics import is_graphic
from seewhy.scene.objects import BELIEVED, objects_of
from seewhy.scene.reading import chance_written, lines_in
from seewhy.tasks.caption_writing import as_writing
from seewhy.tasks.describing import everything_in

_RULED_OUT, _SURELY_READ = 0.15, 0.95
_WORTH_ADDING, _LEAST_SHARE = 0.85, 0.02
"""The score, and the share of the picture, of an object that is added to the VLM's sentence."""
_LEGIBLE, _MARGIN = 0.02, 0.08
"""As shares of the height: the least print that is worth quoting, and the foot where credits stand."""
_MOST_KINDS, _MOST_COUNTED, _LONGEST_CONTEXT = 4, 9, 100_000


@dataclass(frozen=True)
class _Remark:
    """One true thing that could be said, and the words of an article that would call for it."""

    text: str
    topics: frozenset[str]
    prominence: float


def _counted(noun: str, members: list[Region], adjective: str = "") -> str:
    sure = sum(member.score >= BELIEVED for member in members)
    is_exact = sure == sum(member.score >= 0.3 for member in members) and sure <= _MOST_COUNTED
    return captions.counted(noun, sure, adjective, is_exact=is_exact)


def _remarks(
    context: RunContext, picture: Picture, kinds: dict[str, list[Region]], *, with_colors: bool
) -> list[_Remark]:
    remarks, labels = [], context.perception.labels()
    for noun, members in kinds.items():
        sure = [member for member in members if member.score >= BELIEVED]
        prominence = min(sum(area(member.box) for member in sure) / area(picture.box), 0.4) ** 0.5 * (
            0.5 if noun == "dining table" else 1
        )
        remarks.append(_Remark(_counted(noun, members), frozenset(nouns.words_for(noun, labels)), prominence))
        colors = [
            attributes.color_probabilities(context.perception, picture, member)
            for member in sure[:3]
            if with_colors and noun != "person"
        ]
        if colors and (shared := np.min(colors, axis=0)).max() > 0.5:
            color = EVERYDAY_WORDS[int(shared.argmax())]
            remarks.append(_Remark(_counted(noun, members, color), captions.color_topics(color), prominence * 0.9))
    return remarks


def _most_relevant(remarks: list[_Remark], article: str) -> list[_Remark]:
    """Ranks remarks, best first, as a speaker would who wants the reader to recover the article's topics."""
    uses = captions.word_uses(article)
    topics = sorted({topic for remark in remarks for topic in remark.topics if uses[topic]})
    weights = np.array([remark.prominence for remark in remarks])
    if topics:
        fit = [[float(topic in remark.topics) for topic in topics] for remark in remarks]
        weights = 0.1 * weights + np.array([uses[topic] for topic in topics]) @ rsa.speaker(
            fit, 1, costs=(-weights + 1).tolist()
        )
    return [remarks[place] for place in np.argsort(-weights, kind="stable")]


def _corrected(context: RunContext, picture: Picture, sentence: str) -> str | None:
    """Mends the sentence's counts and quotations, or gives None if it names something that is absent.

    Too low a count stands, since people leave out the background too.
    """
    perception = context.perception
    sentence = captions.without_unread(
        sentence, lambda words: chance_written(lines_in(perception, picture, picture.box), words) > 0.5
    )
    for mention in reversed(list(captions.mentions(sentence, perception.labels()))):
        if premises.chance_of_absence(perception, picture, mention.meaning):
            return None
        if mention.count and mention.count > 1 and len(mention.meaning.labels) == 1:
            found = objects_of(perception, picture, mention.meaning.shared_name)
            # One more may hide behind another.
            if len(found.members) > 1 and mention.count > 1 + sum(one.score >= _RULED_OUT for one in found.ranked):
                sentence = captions.recounted(sentence, mention, len(found.members))
    return sentence


def _placed(text: str, members: list[Region], picture: Picture) -> str:
    sure = [member for member in members if member.score >= BELIEVED]
    sides = (
        side
        for side in ("middle", "left", "right")
        if all(layout.side_chance(side, member.box, picture.box) > 0.8 for member in sure)
    )
    return captions.placed(text, next(sides, None))


def caption(context: RunContext, result: Result) -> None:
    picture = context.picture
    article = context.request.options.get("context", "")
    if len(article) > _LONGEST_CONTEXT:
        raise InputError(f"the context is longer than the limit of {_LONGEST_CONTEXT:,} characters")
    if empty := emptiness(context.perception, picture):
        result.answer, result.source, result.confidence = as_sentence(nothing_shown(empty)), "program", 1.0
        return
    is_alt = context.request.options.get("purpose", "alt") == "alt"
    result.source, result.details["calibrated"] = "program", False
    if (is_alt or is_graphic(context.perception, picture)) and (writing := as_writing(context.perception, picture)):
        sentences, result.confidence = [writing.heading, writing.rest * is_alt], writing.confidence
    else:
        sentences = _about_the_scene(context, picture, article, is_alt, result)
    result.answer = " ".join(map(as_sentence, filter(None, sentences))) or as_sentence(captions.NO_OBJECT)


def _about_the_scene(context: RunContext, picture: Picture, article: str, is_alt: bool, result: Result) -> list[str]:
    """Gives the VLM's sentence, the main objects that it leaves out and any text, or for a caption two objects."""
    seen = everything_in(context, picture)
    prominent = sorted((region for region in seen if region.score >= BELIEVED), key=lambda region: -area(region.box))
    names = list(dict.fromkeys(region.name for region in prominent))[: 2 * _MOST_KINDS]
    kinds = {name: [region for region in seen if region.name == name] for name in names}
    scene = _vlm_sentence(context, picture, result) if is_alt or not kinds else ""
    if scene and not article and not drawn_shapes(context.perception, picture):
        named = captions.classes_named(scene, context.perception.labels())
        notable = (name for name in names if name not in named and _stands_out(kinds[name], picture))
        unsaid = {name: kinds[name] for name in notable if not _is_named_otherwise(context, kinds[name][0], scene)}
    else:
        unsaid = kinds
    chosen: dict[str, str] = {}
    for remark in _most_relevant(_remarks(context, picture, unsaid, with_colors=unsaid is kinds), article):
        chosen.setdefault(captions.noun_counted(remark.text, kinds), remark.text)
    names = list(chosen)[: _MOST_KINDS if is_alt else 2]
    objects = listed([_placed(chosen[name], kinds[name], picture) if is_alt else chosen[name] for name in names])
    shown = names if unsaid is kinds else list(kinds)
    result.boxes = [list(region.box) for name in shown for region in kinds[name] if region.score >= BELIEVED]
    sureness = [kinds[name][0].score for name in names]
    if scene:
        sureness.append(context.perception.model(VLM).capabilities.reliability)
        result.source, result.fallback_reason = ("program", None) if kinds else ("vlm", "no object was detected")
    result.confidence = min(sureness, default=0.0)
    sentences = [objects, scene] if article else [scene, captions.also(objects) if scene and objects else objects]
    return [*sentences, _text_in(context, picture, scene) if is_alt else ""]


def _stands_out(members: list[Region], picture: Picture) -> bool:
    return any(one.score >= _WORTH_ADDING and area(one.box) >= _LEAST_SHARE * area(picture.box) for one in members)


def _is_named_otherwise(context: RunContext, member: Region, sentence: str) -> bool:
    """Tells whether the sentence has a better word for an object, as "donkey" may be for the detector's horse."""
    names = [with_article(name) for name in (member.name, *captions.things_named(sentence))]
    return bool(
        attributes.option_probabilities(context.perception, context.picture, Region(0, member.box), names).argmax()
    )


def _vlm_sentence(context: RunContext, picture: Picture, result: Result) -> str:
    reply = context.perception.vlm_reply([view_of(picture, picture.box)], load_prompts("vlm")["caption"], long=True)
    sentence = captions.without_personal_guesses(gist(reply.text))
    if (corrected := _corrected(context, picture, sentence)) is None:
        result.details["rejected"] = sentence
    return corrected or ""


def _text_in(context: RunContext, picture: Picture, said: str) -> str:
    lines = lines_in(context.perception, picture, picture.box)
    sure = [line["text"] for line in lines if line["score"] > _SURELY_READ and _is_part_of_the_scene(line, picture)]
    unsaid = [text for text in dict.fromkeys(sure) if captions.adds_to(said, text)]
    return captions.quoting(unsaid) if unsaid else ""


def _is_part_of_the_scene(line: TextLine, picture: Picture) -> bool:
    _, top, _, bottom = (edge / picture.height for edge in line["box"])
    return bottom - top >= _LEGIBLE and top < 1 - _MARGIN
