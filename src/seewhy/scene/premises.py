"""Finds what a question takes for granted and the image lacks, since a VLM will describe it all the same."""

from seewhy.core.errors import ModelError
from seewhy.core.question import Question
from seewhy.language import nouns
from seewhy.media.images import Picture
from seewhy.scene import asking, objects, reading
from seewhy.scene.perception import Perception

_MOST_PREMISES = 3
_TEXT_IN_A_DOCUMENT = 0.03
_DOUBT = 0.15
"""With a higher chance than this, from the VLM or from all the evidence, the thing may be there."""


def _may_be_written_about(perception: Perception, picture: Picture, noun: str) -> bool:
    """Tells whether the picture is a document or has the noun written in it: a menu shows no pizza."""
    lines = reading.lines_in(perception, picture, picture.box)
    covered = reading.share_covered(lines, picture)
    return (len(lines) > 1 and covered >= _TEXT_IN_A_DOCUMENT) or reading.chance_written(lines, noun) > 0.5


def false_premise(perception: Perception, pictures: list[Picture], question: Question) -> tuple[str, float] | None:
    """Gives the noun that neither the VLM nor the detector sees, and how sure the VLM is of that."""
    try:
        return _absent(perception, pictures[0], question.presupposed) if len(pictures) == 1 else None
    except ModelError:
        return None


def _absent(perception: Perception, picture: Picture, phrases: tuple[str, ...]) -> tuple[str, float] | None:
    labels = perception.labels() if phrases else []
    meanings = [meaning for phrase in phrases if (meaning := nouns.opening_noun(phrase, labels))]
    # The VLM denies "a vehicle" or "a skateboarder" too readily, so it is asked about plain classes only.
    classes = [(label, meaning.word) for meaning in meanings if len(meaning.labels) == 1 for label in meaning.labels]
    for label, word in classes[:_MOST_PREMISES]:
        chance = asking.chance_of_seeing(perception, picture, label)
        is_absent = chance < _DOUBT and objects.objects_of(perception, picture, label).presence < _DOUBT
        if is_absent and not _may_be_written_about(perception, picture, word):
            return word, 1 - chance
    return None
