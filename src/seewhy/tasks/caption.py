"""Alt text and captions: what perception is sure of, chosen for the surrounding text."""

from dataclasses import dataclass

import numpy as np

from seewhy.context import RunContext
from seewhy.core.boxes import Region, area
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.language import captions, nouns
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.phrasing import as_sentence, gist, listed
from seewhy.media.images import Picture
from seewhy.models.roles import VLM
from seewhy.pragmatics import rsa
from seewhy.prompts import load_prompts
from seewhy.scene import attributes, layout
from seewhy.scene.asking import view_of
from seewhy.scene.emptiness import emptiness, nothing_shown
from seewhy.scene.objects import BELIEVED, objects_of
from seewhy.scene.reading import lines_in
from seewhy.tasks.describing import everything_in

_RULED_OUT = 0.15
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


def _remarks(context: RunContext, picture: Picture, kinds: dict[str, list[Region]]) -> list[_Remark]:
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
            if noun != "person"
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


def _is_contradicted(context: RunContext, picture: Picture, sentence: str) -> bool:
    """Tells whether a sentence names an object that is believed absent, or gives a count that is all but ruled out."""
    for meaning, numbers in captions.objects_mentioned(sentence, context.perception.labels()):
        found = objects_of(context.perception, picture, meaning.shared_name)
        at_least = [1.0, *(region.score for region in found.ranked), 0.0]
        if at_least[1] < _RULED_OUT:
            return True
        for number in numbers:
            is_too_many = number >= len(at_least) or at_least[number] < _RULED_OUT
            if is_too_many or (meaning.scope == "same" and at_least[number + 1] > 1 - _RULED_OUT):
                return True
    return False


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
    seen = everything_in(context, picture)
    prominent = sorted((region for region in seen if region.score >= BELIEVED), key=lambda region: -area(region.box))
    kinds = {
        name: [region for region in seen if region.name == name]
        for name in list(dict.fromkeys(r.name for r in prominent))[: 2 * _MOST_KINDS]
    }
    chosen: dict[str, _Remark] = {}
    for remark in _most_relevant(_remarks(context, picture, kinds), article):
        chosen.setdefault(captions.noun_counted(remark.text, kinds), remark)
    is_alt = context.request.options.get("purpose", "alt") == "alt"
    names = list(chosen)[: _MOST_KINDS if is_alt else 2]
    sentences = (
        [listed([_placed(chosen[name].text, kinds[name], picture) if is_alt else chosen[name].text for name in names])]
        if names
        else []
    )
    result.source, result.confidence = "program", min((kinds[name][0].score for name in names), default=0.0)
    result.boxes = [list(region.box) for name in names for region in kinds[name] if region.score >= BELIEVED]
    if is_alt or not names:
        reply = context.perception.vlm_reply(
            [view_of(picture, picture.box)], load_prompts("vlm")["caption"], long=True
        ).text
        scene = gist(reply)
        if scene and not _is_contradicted(context, picture, scene):
            reliability = context.perception.model(VLM).capabilities.reliability
            result.confidence = (result.confidence + reliability) / 2 if names else reliability
            sentences.insert(len(sentences) if article else 0, scene)
            result.source, result.fallback_reason = ("program", None) if names else ("vlm", "no object was detected")
        else:
            result.details["rejected"] = scene
    if is_alt and (
        text := " ".join(
            line["text"]
            for line in lines_in(context.perception, picture, picture.box)
            if line["score"] > 0.9 and len(line["text"]) > 2
        )
    ):
        sentences.append(captions.quoting(text[:200]))
    result.answer = " ".join(map(as_sentence, sentences or [captions.NO_OBJECT]))
    result.details["calibrated"] = False
