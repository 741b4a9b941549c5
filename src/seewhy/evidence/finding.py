"""The calls that find objects, and choose the one that is meant."""

import math
from dataclasses import replace
from typing import Any

from seewhy.core.boxes import Region, area
from seewhy.core.errors import OutOfReachError
from seewhy.core.odds import logit, sigmoid
from seewhy.evidence.witness import Witness, as_json
from seewhy.language import nouns
from seewhy.perception import asking, drawings, objects

_MENTION_ODDS = {"exists": 0.75, "find": 3.0, "the": 4.0}
"""How much likelier, in log-odds, a detector's class is to be there once someone asks whether it is, counts or sorts
it, or calls it "the". The detector's own chances hold for a class taken at random."""
_LEAST_PROPOSAL = 0.2
_BACKGROUND_OF_IMAGE, _BACKGROUND_OF_LARGEST = 0.01, 0.25


def salience(region: Region) -> float:
    """Of several candidates, people mean the sure and prominent one."""
    return region.score**2 * math.sqrt(max(area(region.box), 1))


def candidates_for(witness: Witness, region: Region, name: str) -> objects.Found:
    found = witness.look(
        objects.find, region, name, witness.inquiry.closer, cost=0 if is_detectable(witness, region, name) else 4
    )
    if witness.inquiry.referring:  # "Nothing matches" is a fair answer, and no VLM checks a faint box here.
        found = replace(found, regions=[one for one in found.regions if one.score >= objects.LEAST_CHANCE])
    witness.kinds.add(found.method)
    witness.step["method"] = found.method
    if not found.can_rule_out and max((candidate.score for candidate in found.regions), default=0) < _LEAST_PROPOSAL:
        raise OutOfReachError(f"no detector here can tell whether there is any {name!r}")
    return found


def is_detectable(witness: Witness, region: Region, name: str) -> bool:
    picture = witness.picture(region)
    return bool(drawings.find_drawn(witness.senses, picture, name) or nouns.meaning_of(name, witness.senses.labels()))


def find(witness: Witness, region: Region, name: str) -> list[dict[str, Any]]:
    return _present(witness, candidates_for(witness, region, name), name, "find")


def _mention_odds(found: objects.Found, call: str) -> float:
    """The other methods' scores already allow for the noun having been asked about, in part."""
    return _MENTION_ODDS[call] * (1 if found.method == "detector" else 0.5)


def _given_the_mention(candidates: list[Region], odds: float) -> list[float]:
    """Each candidate's chance, with the best one's raised until "at least one" is likelier by those odds."""
    if not candidates:
        return []
    best, *others = (candidate.score for candidate in candidates)
    no_other = math.prod(1 - chance for chance in others)
    none = (1 - best) * no_other
    return [1 - (1 - best) / (none + (1 - none) * math.exp(odds)), *others]


def _present(witness: Witness, found: objects.Found, name: str, call: str) -> list[dict[str, Any]]:
    chances = _given_the_mention(found.regions, _mention_odds(found, call))
    kept = [place for place, candidate in enumerate(found.regions) if witness.holds(chances[place], candidate, "is")]
    kept = kept or witness.least_bad([candidate.score for candidate in found.regions], name)
    if not kept and not found.can_rule_out:
        kept = [0]
    near = _in_foreground(witness, found.regions, kept) if found.can_rule_out else kept
    witness.world.met_background |= near != kept
    if witness.world.foreground_only and near != kept:
        witness.show(f"{len(near)} found, without {len(kept) - len(near)} in the background", found.regions, kept=near)
        kept = near
    else:
        witness.show(f"{len(kept)} found", found.regions, kept=kept)
    return [as_json(found.regions[place]) for place in kept]


def _in_foreground(witness: Witness, regions: list[Region], kept: list[int]) -> list[int]:
    """People who are asked to count often leave out what is small, both in the image and beside its kin."""
    if not kept or witness.is_drawing(regions[0]):
        return kept
    largest = max(area(regions[place].box) for place in kept)
    bar = min(_BACKGROUND_OF_IMAGE * area(witness.picture(regions[0]).box), _BACKGROUND_OF_LARGEST * largest)
    return [place for place in kept if area(regions[place].box) >= bar]


def exists(witness: Witness, region: Region, name: str) -> bool:
    if is_detectable(witness, region, name) or witness.senses.toolbox.name("finder"):
        try:
            found = candidates_for(witness, region, name)
        except OutOfReachError:
            witness.kinds.discard("wider")
        else:
            is_there = bool(_present(witness, found, name, "exists"))
            witness.step["result"] = "yes" if is_there else "no"
            return is_there
    chance = witness.look(asking.chance_of_seeing, region, name, cost=2)
    witness.kinds.add("vlm")
    witness.step["method"] = "vlm"
    return bool(witness.sift([region], [chance], "has", name))


def the(witness: Witness, region: Region, name: str) -> dict[str, Any] | None:
    found = candidates_for(witness, region, name)
    candidates = found.regions
    presence = sigmoid(logit(candidates[0].score) + _mention_odds(found, "the")) if candidates else 0.0
    if not witness.holds(presence, region, "the", name):
        witness.show("none found", candidates, kept=[])
        return None
    place = witness.world.choose([salience(candidate) for candidate in candidates], region.image, "the", name)
    witness.show("found" if len(candidates) == 1 else f"1 of {len(candidates)} candidates", candidates, kept=[place])
    return as_json(candidates[place])


def one(witness: Witness, regions: list[Region]) -> int:
    # Filters put the best fit first.
    place = witness.world.choose(
        [salience(region) / (1 + rank) for rank, region in enumerate(regions)], "one", regions[0].name
    )
    witness.show(f"1 of {len(regions)}", regions, kept=[place])
    return place
