"""Finds what a question takes for granted and the image lacks, since a VLM will describe it all the same."""

from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError
from seewhy.core.question import Question
from seewhy.language import nouns
from seewhy.media.images import Picture
from seewhy.models.roles import ANSWERER
from seewhy.scene import asking, candidates, objects, presence, reading
from seewhy.scene.perception import Perception

_MOST_PREMISES = 3
_TEXT_IN_A_DOCUMENT = 0.03
_PLAIN = 0.8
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
    for meaning in meanings[:_MOST_PREMISES]:
        if not _is_plainly_there(perception, picture, meaning) and (
            sureness := chance_of_absence(perception, picture, meaning)
        ):
            return meaning.word, sureness
    return None


def _is_plainly_there(perception: Perception, picture: Picture, meaning: nouns.Meaning) -> bool:
    """Asks the answerer if that has already looked, which is quicker than a look by the detector."""
    if ANSWERER.name not in perception.used.keys() - perception.failed:
        return False
    return asking.chance_of_yes(perception, picture, picture.box, f"Is there a {meaning.shared_name}?") >= _PLAIN


def chance_of_absence(perception: Perception, picture: Picture, meaning: nouns.Meaning) -> float | None:
    """Gives how sure the VLM is that a noun is absent, if the detector agrees and it is not written there."""
    # The VLM denies "a vehicle" or "a skateboarder" too readily, so it is asked about plain classes only.
    if len(meaning.labels) != 1 or objects.objects_of(perception, picture, meaning.shared_name).presence >= _DOUBT:
        return None
    chance = asking.chance_of_seeing(perception, picture, meaning.shared_name)
    return 1 - chance if chance < _DOUBT and not _may_be_written_about(perception, picture, meaning.word) else None


def likeliest_box(perception: Perception, picture: Picture, name: str) -> list[Region]:
    """Gives the best box for a noun that is not believed in, or nothing unless it may be there all the same."""
    found = objects.objects_of(perception, picture, name)
    try:
        if found.presence < _DOUBT and not (
            found.classes and presence.opinion_of_answerer(perception, picture, found.noun) >= 0.5
        ):
            return []
        return (found.boxes or candidates.found_by_name(perception, picture, found.noun))[:1]
    except ModelError:
        return []
