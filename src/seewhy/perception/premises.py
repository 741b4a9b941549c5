"""Finds what a question takes for granted and the image lacks, since a VLM will describe it all the same."""

import re

from seewhy.core.boxes import Region
from seewhy.language import nouns, wording
from seewhy.media.images import Picture
from seewhy.perception import asking, objects, reading
from seewhy.perception.senses import Senses

_DEFINITE = re.compile(r"\bthe (?=((?:[\w'-]+ ?){1,5}))")
_SUBJECT_AND_ONE_WORD = re.compile(r"(?:is|are|was|were) the ((?:[\w-]+ ){1,3})\w+")
_ABOUT_ABSENCE = re.compile(r"\b(?:missing|absent|gone|removed|hidden|nowhere|without|not?|out of)\b|n't\b")
_MOST_PREMISES = 3
_TEXT_IN_A_DOCUMENT = 0.03
_VLM_DOUBT, _DETECTOR_DOUBT = 0.15, 0.02
"""With a higher chance than this from either model, the thing may be there."""


def _definite_phrases(question: str) -> list[str]:
    text = wording.normalise(question)
    if _ABOUT_ABSENCE.search(text):
        return []
    phrases = _DEFINITE.findall(text)
    # In "Is the cat asleep", the last word is what is asked.
    if subject := _SUBJECT_AND_ONE_WORD.fullmatch(text):
        phrases.append(subject[1])
    return phrases


def _may_be_written_about(senses: Senses, picture: Picture, noun: str) -> bool:
    """A menu shows no pizza, and a timetable no bus."""
    lines = reading.lines_in(senses, picture, picture.box)
    covered = reading.share_covered(lines, picture)
    return (len(lines) > 1 and covered >= _TEXT_IN_A_DOCUMENT) or reading.chance_written(lines, noun) > 0.5


def false_premise(senses: Senses, picture: Picture, question: str) -> tuple[str, float] | None:
    """The noun that neither the VLM nor the detector sees, and how sure the VLM is of that."""
    phrases = _definite_phrases(question)
    labels = senses.labels() if phrases else []
    meanings = [meaning for phrase in phrases if (meaning := nouns.opening_noun(phrase, labels))]
    # The VLM denies "a vehicle" or "a skateboarder" too readily, so it is asked about plain classes only.
    classes = [(label, meaning.word) for meaning in meanings if len(meaning.labels) == 1 for label in meaning.labels]
    for label, word in classes[:_MOST_PREMISES]:
        chance = asking.chance_of_seeing(senses, picture, Region(0, picture.box), label)
        if chance < _VLM_DOUBT:
            rows = objects.detected(senses, picture, closer=True)
            is_detected = labels.index(label) in rows[rows[:, 4] >= _DETECTOR_DOUBT, 5]
            if not is_detected and not _may_be_written_about(senses, picture, word):
                return word, 1 - chance
    return None
