"""The operations that find objects and choose the one that is meant. All read the noun's one `ObjectSet`."""

from __future__ import annotations

import math
from dataclasses import replace

from seewhy.core.boxes import Region, area
from seewhy.core.errors import NotFoundError
from seewhy.execution.call import Call
from seewhy.execution.operation import Regions, operation
from seewhy.language import nouns
from seewhy.models.roles import DETECTOR
from seewhy.operations import queries
from seewhy.prompts import load_prompts
from seewhy.scene import objects, premises
from seewhy.scene.candidates import LEAST_CHANCE

_COST_OF_A_NOUN = 4
_ASSUMED_RELIABILITY = 0.6


def salience(region: Region) -> float:
    """Scores a candidate by how sure and prominent it is, since that is the one that people mean."""
    return region.score**2 * math.sqrt(max(area(region.box), 1))


def _believed(call: Call, patch: Region, name: str) -> objects.ObjectSet:
    picture = call.picture(patch)
    key = ("objects", patch.image, name)
    found = call.once(key, lambda: objects.objects_of(call.perception, picture, name), _COST_OF_A_NOUN)
    call.rests_on(found.method)
    call.step["method"] = found.method
    return found


def _is_there(call: Call, found: objects.ObjectSet, chance: float) -> bool:
    # One draw serves a noun, so that a variation holds its best few and never a gap among them.
    return call.sample.holds(chance, found.picture.digest, found.noun)


def members_in(call: Call, patch: Region, name: str) -> Regions:
    found = _believed(call, patch, name)
    candidates = Regions(objects.inside(found.ranked, patch), name)
    if found.crowd:
        call.rests_on("crowd")
    kept = [place for place, candidate in enumerate(candidates) if _is_there(call, found, candidate.score)]
    call.show(f"{'about ' * bool(found.crowd and kept)}{len(kept)} found", candidates, kept=kept)
    return candidates.narrowed(kept)


@operation("ImagePatch", role=DETECTOR, style="found")
def find(call: Call, patch: Region, object_name: str) -> Regions:
    """Every such object in this patch, best first. "object" finds anything."""
    return members_in(call, patch, object_name)


@operation("ImagePatch", role=DETECTOR, style="found")
def exists(call: Call, patch: Region, object_name: str) -> bool:
    """Whether there is such an object in this patch."""
    if patch.box == call.picture(patch).box:
        found = _believed(call, patch, object_name)
        is_there = _is_there(call, found, found.presence)
        best = [replace(box, image=patch.image, score=found.presence) for box in (found.boxes or found.crowd)[:1]]
        call.show("", [box for box in best if box.score >= LEAST_CHANCE], kept=[0] * is_there)
    else:
        is_there = bool(members_in(call, patch, object_name))
    call.step["result"] = "yes" if is_there else "no"
    return is_there


def _meant(call: Call, regions: Regions, weights: list[float]) -> Region:
    if not regions:
        raise NotFoundError(f"no {regions.name} was found")
    place = call.sample.choose(weights, regions[0].image, "the", regions.name)
    call.show("found" if len(regions) == 1 else f"1 of {len(regions)}", regions, kept=[place])
    return regions[place]


@operation("ImagePatch", role=DETECTOR, style="found")
def the(call: Call, patch: Region, object_name: str) -> Region:
    """The one object that is meant. Raises if there is none."""
    members = members_in(call, patch, object_name)
    if not members and call.looks.grants_premises and (assumed := _likeliest_in(call, patch, object_name)):
        call.rests_on("assumed", _ASSUMED_RELIABILITY)
        call.show("none for sure; taking the likeliest", assumed)
        return assumed[0]
    return _meant(call, members, [salience(member) for member in members])


def _likeliest_in(call: Call, patch: Region, name: str) -> list[Region]:
    def look() -> list[Region]:
        return premises.likeliest_box(call.perception, call.picture(patch), name)

    return objects.inside(call.once(("likeliest", patch.image, name), look, _COST_OF_A_NOUN), patch)


@operation("Patches")
def one(call: Call, patches: Regions) -> Region:
    """The one that is meant. Raises if there is none."""
    if len(patches) == 1:
        return patches[0]
    # Filters put the best fit first.
    return _meant(call, patches, [salience(region) / (1 + rank) for rank, region in enumerate(patches)])


@operation("ImagePatch", role=DETECTOR, style="plain")
def kind(call: Call, patch: Region) -> str:
    """What this object is, such as "cat": the detector's name for it, or else the vision-language model's."""
    if not (patch.name and (call.is_drawing(patch) or patch.name in call.perception.labels())):
        question = load_prompts("vlm")["kind_of" if patch.name not in ("", *nouns.ANYTHING) else "kind"]
        return queries.ask_about(call, [patch], question.format(noun=patch.name))
    call.rests_on("drawing" if call.is_drawing(patch) else "naming")
    call.show(patch.name, [patch])
    return patch.name
