"""The calls that hold words against what a region shows."""

from typing import Any

import numpy as np

from seewhy.core.boxes import Region
from seewhy.core.errors import NotFoundError
from seewhy.core.odds import sigmoid, softmax
from seewhy.evidence.finding import candidates_for, is_detectable, salience
from seewhy.evidence.inquiry import UnaffordableError
from seewhy.evidence.witness import Witness
from seewhy.media.images import Picture
from seewhy.perception import attributes, reading
from seewhy.perception.senses import Senses
from seewhy.pragmatics.lexicon import EVERYDAY_WORDS

_LEAST_DESCRIBED = 0.03
_CONTRAST = 2
_SURELY_WRITTEN = 0.9
_PROMINENCE = 3.0
"""Of crops that fit the words alike, people mean the sure and large one."""
_LEAST_MATCH = -10.0
"""The matcher's log-odds below which a crop has nothing to do with the words."""


def _fit(witness: Witness, region: Region, description: str) -> float:
    is_drawn = witness.is_drawing(region)
    witness.kinds.add(
        "drawing" if is_drawn else "colour" if attributes.is_colour(description.lower()) else "description"
    )
    try:
        return witness.look(attributes.fits, region, description, cost=0 if is_drawn else 1)
    except UnaffordableError:
        return 0.3


def matches(witness: Witness, regions: list[Region], description: str) -> list[int]:
    chances = [_fit(witness, region, description) for region in regions]
    if witness.inquiry.referring and max(chances) >= _LEAST_DESCRIBED:
        # Someone who points with words picks ones that fit their object better than the others.
        witness.world.weight *= max(chances)
        chances = [max(0.95 * (chance / max(chances)) ** _CONTRAST, chance**2) for chance in chances]
    # The matcher errs alike on every crop. Separate gambles would find someone "swimming" in any crowd.
    kept = witness.sift(regions, chances, description, as_one=not witness.inquiry.referring)
    return sorted(kept, key=lambda place: -chances[place])


def verify(witness: Witness, region: Region, name: str, description: str) -> bool:
    subject = Region(region.image, region.box, name)
    if not region.name and is_detectable(witness, region, name):
        likely = [candidate for candidate in candidates_for(witness, region, name).regions if candidate.score > 0.3]
        subject = max(likely, key=salience, default=subject)
    return bool(matches(witness, [subject], description))


def _pick_word(witness: Witness, region: Region, words: list[str], chances: Any) -> int:
    place = witness.world.choose(chances.tolist(), region.image, region.box, words)
    witness.show(words[place], [region], [float(chances[place])])
    return place


def best_text(witness: Witness, region: Region, options: list[str], prefix: str) -> int:
    witness.kinds.add("choice")
    return _pick_word(witness, region, options, witness.look(attributes.option_probabilities, region, options, prefix))


def color(witness: Witness, region: Region) -> str:
    witness.kinds.add("drawing" if witness.is_drawing(region) else "colour")
    return EVERYDAY_WORDS[
        _pick_word(witness, region, list(EVERYDAY_WORDS), witness.look(attributes.colour_probabilities, region))
    ]


def best_image(witness: Witness, regions: list[Region], texts: list[str]) -> int:
    witness.kinds.add("choice")
    matched = np.array([witness.look(_mean_match, region, texts) for region in regions])
    if witness.inquiry.referring and matched.max() < _LEAST_MATCH:
        witness.show("none fits", regions, [sigmoid(value) for value in matched], [])
        raise NotFoundError(f"nothing that the detector knows looks like {texts[0]!r}")
    if witness.inquiry.referring:
        matched = matched + _PROMINENCE * np.log([salience(region) + 1e-9 for region in regions])
    chances = softmax(matched).tolist()
    place = witness.world.choose(chances, texts)
    witness.show(f"1 of {len(regions)}", regions, chances, [place])
    return place


def _lines(witness: Witness, region: Region, *, closer: bool = False) -> list[dict[str, Any]]:
    witness.kinds.add("text")
    return reading.lines_in(witness.senses, witness.picture(region), region.box, closer)


def _show_lines(witness: Witness, result: str, region: Region, lines: list[dict[str, Any]]) -> None:
    witness.show(result, [Region(region.image, line["box"], line["text"], line["score"]) for line in lines])


def read(witness: Witness, region: Region) -> str:
    lines = max(_lines(witness, region), _lines(witness, region, closer=True), key=reading.letters_surely_read)
    text = " ".join(line["text"] for line in lines)
    _show_lines(witness, text, region, lines)
    return text


def says(witness: Witness, region: Region, text: str) -> bool:
    lines = _lines(witness, region)
    chance = reading.chance_written(lines, text)
    if chance < _SURELY_WRITTEN:
        closer = _lines(witness, region, closer=True)
        if (closer_chance := reading.chance_written(closer, text)) >= chance:
            lines, chance = closer, closer_chance
    is_written = witness.holds(chance, region, "says", text)
    _show_lines(witness, "yes" if is_written else "no", region, lines)
    return is_written


def _mean_match(senses: Senses, picture: Picture, region: Region, texts: list[str]) -> float:
    return float(senses.match(picture, region.box, [f"a photo of {text}." for text in texts]).mean())
