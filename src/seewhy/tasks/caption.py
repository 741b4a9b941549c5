"""Alt text and captions: what perception is sure of, chosen for the surrounding text."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from seewhy.core.boxes import Region, area
from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.engine import Engine
from seewhy.language import nouns, wording
from seewhy.language.numbers import NUMBER_WORDS
from seewhy.media.images import Picture
from seewhy.perception import attributes, layout
from seewhy.perception.asking import view_of
from seewhy.perception.reading import lines_in
from seewhy.pragmatics import rsa
from seewhy.pragmatics.lexicon import EVERYDAY_WORDS
from seewhy.prompts import load_prompts
from seewhy.tasks.phrases import plural
from seewhy.tasks.referring import everything_in

_SURE, _ABSENT = 0.65, 0.08
_MOST_KINDS, _MOST_COUNTED, _LONGEST_CONTEXT = 4, 9, 100_000
_SPELLED = {value: word for word, value in NUMBER_WORDS.items()}
_LEAD_IN = re.compile(
    r"^(?:(?:in|this is) (?:this|the|an?) (?:\w+ ){0,3}?(?:image|picture|photo\w*)(?: of|"
    r",)? (?:(?:we|i|you) can see |there (?:is|are) )?"
    r"|(?:the|this) (?:image|picture|photo\w*) (?:shows|depicts|features|contains|consists of) )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Remark:
    """One true thing that could be said, and the words of an article that would call for it."""

    text: str
    topics: frozenset[str]
    prominence: float


def _with_article(text: str) -> str:
    return f"{'an' if text[0] in 'aeiou' else 'a'} {text}"


def _counted(noun: str, members: list[Region], adjective: str = "") -> str:
    sure = sum(member.score >= _SURE for member in members)
    is_exact = sure == sum(member.score >= 0.3 for member in members) and sure <= _MOST_COUNTED
    if sure == 1:
        return _with_article(f"{adjective} {noun}".strip())
    return " ".join(filter(None, [_SPELLED[sure] if is_exact else "several", adjective, plural(noun)]))


def _remarks(engine: Engine, picture: Picture, kinds: dict[str, list[Region]]) -> list[_Remark]:
    remarks, labels = [], engine.senses.labels()
    for noun, members in kinds.items():
        sure = [member for member in members if member.score >= _SURE]
        prominence = min(sum(area(member.box) for member in sure) / area(picture.box), 0.4) ** 0.5 * (
            0.5 if noun == "dining table" else 1
        )
        remarks.append(_Remark(_counted(noun, members), frozenset(nouns.words_for(noun, labels)), prominence))
        colours = [
            attributes.colour_probabilities(engine.senses, picture, member) for member in sure[:3] if noun != "person"
        ]
        if colours and (shared := np.min(colours, axis=0)).max() > 0.5:
            colour = EVERYDAY_WORDS[int(shared.argmax())]
            remarks.append(
                _Remark(_counted(noun, members, colour), frozenset([colour, "color", "colour"]), prominence * 0.9)
            )
    return remarks


def _most_relevant(remarks: list[_Remark], context: str) -> list[_Remark]:
    """A speaker who wants the reader to recover the article's topics, best remark first."""
    uses = Counter(form for word in wording.words(context.lower()) for form in set(nouns.singulars(word)))
    topics = sorted({topic for remark in remarks for topic in remark.topics if uses[topic]})
    weights = np.array([remark.prominence for remark in remarks])
    if topics:
        fit = [[float(topic in remark.topics) for topic in topics] for remark in remarks]
        weights = 0.1 * weights + np.array([uses[topic] for topic in topics]) @ rsa.speaker(
            fit, 1, costs=(-weights + 1).tolist()
        )
    return [remarks[place] for place in np.argsort(-weights, kind="stable")]


def _is_contradicted(sentence: str, seen: list[Region], labels: list[str]) -> bool:
    words = wording.words(sentence.lower())
    for place, word in enumerate(words):
        meaning = (
            nouns.meaning_of(" ".join(words[max(place - 1, 0) : place + 1]), labels)
            if word in nouns.known_words()
            else None
        )
        if not meaning or meaning.scope == "wider" or word in EVERYDAY_WORDS:
            continue
        chances = [region.score for region in seen if region.name in meaning.labels]
        numbers = wording.numbers_in(" ".join(words[max(place - 2, 0) : place])) - {1}
        fewest = (
            sum(chance > 0.8 for chance in chances) if meaning.scope == "same" and not meaning.phrase.isalpha() else 1
        )
        if max(chances, default=0) < _ABSENT or any(
            not fewest <= number <= sum(chance > 0.25 for chance in chances) for number in numbers
        ):
            return True
    return False


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."


def _listed(texts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def _placed(text: str, members: list[Region], picture: Picture) -> str:
    sure = [member for member in members if member.score >= _SURE]
    sides = (
        side
        for side in ("middle", "left", "right")
        if all(layout.side_chance(side, member.box, picture.box) > 0.8 for member in sure)
    )
    return {"middle": text, None: text}.get(side := next(sides, None), f"{text} on the {side}")


def caption(engine: Engine, request: Request, pictures: list[Picture], result: Result) -> None:
    [picture] = pictures
    context = request.options.get("context", "")
    if len(context) > _LONGEST_CONTEXT:
        raise InputError(f"the context is longer than the limit of {_LONGEST_CONTEXT:,} characters")
    seen = everything_in(engine, picture)
    prominent = sorted((region for region in seen if region.score >= _SURE), key=lambda region: -area(region.box))
    kinds = {
        name: [region for region in seen if region.name == name]
        for name in list(dict.fromkeys(r.name for r in prominent))[: 2 * _MOST_KINDS]
    }
    chosen: dict[str, _Remark] = {}
    for remark in _most_relevant(_remarks(engine, picture, kinds), context):
        chosen.setdefault(max((noun for noun in kinds if remark.text.endswith((noun, plural(noun)))), key=len), remark)
    is_alt = request.options.get("purpose", "alt") == "alt"
    names = list(chosen)[: _MOST_KINDS if is_alt else 2]
    sentences = (
        [_listed([_placed(chosen[name].text, kinds[name], picture) if is_alt else chosen[name].text for name in names])]
        if names
        else []
    )
    result.source, result.confidence = "program", min((kinds[name][0].score for name in names), default=0.5)
    result.boxes = [list(region.box) for name in names for region in kinds[name] if region.score >= _SURE]
    if is_alt or not names:
        reply = engine.senses.vlm_reply([view_of(picture, picture.box)], load_prompts("vlm")["caption"], long=True).text
        scene = _LEAD_IN.sub("", re.split(r"(?<=[.!])\s", reply.strip())[0])
        if scene and not _is_contradicted(scene, seen, engine.senses.labels()):
            sentences.insert(len(sentences) if context else 0, scene)
            result.source, result.fallback_reason = ("program", None) if names else ("vlm", "no object was detected")
        else:
            result.details["rejected"] = scene
    if is_alt and (
        text := " ".join(
            line["text"]
            for line in lines_in(engine.senses, picture, picture.box)
            if line["score"] > 0.9 and len(line["text"]) > 2
        )
    ):
        sentences.append(f'Text reads "{text[:200]}"')
    result.answer = " ".join(map(_sentence, sentences or ["an image in which no object could be made out"]))
    result.details["calibrated"] = False
