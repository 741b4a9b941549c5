"""Answers a program's perception calls in one world, and records each as a step."""

import inspect
import math
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from seewhy.errors import ModelError, ModelSettingError, NotFoundError, OutOfReachError, ProgramError
from seewhy.evidence.arguments import checked_argument
from seewhy.evidence.inquiry import Inquiry, UnaffordableError
from seewhy.evidence.worlds import World
from seewhy.images import Picture
from seewhy.perception import asking, attributes, drawings, layout, nouns, objects, reading
from seewhy.perception.boxes import Region, area
from seewhy.perception.odds import logit, sigmoid
from seewhy.perception.senses import Senses
from seewhy.pragmatics.lexicon import EVERYDAY_WORDS
from seewhy.prompts import load_prompts
from seewhy.runtime.decoder import softmax

T = TypeVar("T")
_NEVER_IN_REPLAYS = 1000
_PRESUPPOSITION_ODDS = 2.2
"""Saying "the bench" makes it this much likelier, in log-odds, that a doubtful bench is one."""
_LEAST_PROPOSAL, _LEAST_REFERENT, _LEAST_DESCRIBED = 0.2, 0.1, 0.03
_CONTRAST = 2
_LEAST_MATCH = -10.0
"""The matcher's log-odds below which a crop has nothing to do with the words."""
_MOST_BOXES_SHOWN = 100


@cache
def _parameters(method: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(method).parameters) - {"self"}


def _as_json(region: Region) -> dict[str, Any]:
    return {"image": region.image, "box": list(region.box), "name": region.name, "score": round(region.score, 3)}


def _salience(region: Region) -> float:
    """Of several candidates, people mean the sure and prominent one."""
    return region.score**2 * math.sqrt(max(area(region.box), 1))


class Witness:
    def __init__(self, inquiry: Inquiry, world: World) -> None:
        self._inquiry, self._senses, self.world = inquiry, inquiry.senses, world
        self.steps: list[dict[str, Any]] = []
        self.kinds: set[str] = set()
        """The sorts of evidence that were used, which the arbiter trusts differently."""

    def __call__(self, operation: Any, arguments: Any, line: int | None) -> Any:
        method = getattr(Witness, f"_on_{operation}", None) if isinstance(operation, str) else None
        if method is None or not isinstance(arguments, dict) or arguments.keys() != _parameters(method):
            raise ProgramError("the sandbox process sent a malformed call")
        checked = {name: checked_argument(name, value, self._inquiry.pictures) for name, value in arguments.items()}
        words = {
            name: value
            for name, value in checked.items()
            if name not in ("region", "regions", "others") and value != ""
        }
        self._step: dict[str, Any] = {
            "line": line,
            "operation": operation,
            "arguments": words,
            "result": None,
            "boxes": [],
        }
        self.steps.append(self._step)
        started, misses = time.perf_counter(), self._senses.cache.misses
        try:
            return method(self, **checked)
        except ModelSettingError:
            raise
        except ModelError as error:
            raise OutOfReachError(str(error)) from None
        finally:
            self._step |= {
                "seconds": round(time.perf_counter() - started, 4),
                "cached": self._senses.cache.misses == misses,
            }

    def _picture(self, region: Region) -> Picture:
        return self._inquiry.pictures[region.image]

    def _look(self, function: Callable[..., T], region: Region, *arguments: Any, cost: int = 1) -> T:
        key = (function, region.image, region.box, region.name, repr(arguments))
        compute = partial(function, self._senses, self._picture(region), region, *arguments)
        return self._inquiry.look(key, compute, replaying=self.world.index > 0, cost=cost)

    def _holds(self, chance: float, region: Region, *event: object) -> bool:
        return self.world.holds(chance, region.image, region.box, *event)

    def _show(
        self, result: Any, regions: list[Region], chances: list[float] | None = None, kept: list[int] | None = None
    ) -> None:
        self._step["result"] = result
        for place, region in enumerate(regions[:_MOST_BOXES_SHOWN]):
            chance = {} if chances is None else {"score": round(chances[place], 3)}
            self._step["boxes"].append(_as_json(region) | chance | {"kept": kept is None or place in kept})

    def _sift(self, regions: list[Region], chances: list[float], *event: object) -> list[int]:
        kept = [place for place, region in enumerate(regions) if self._holds(chances[place], region, *event)]
        kept = kept or self._least_bad(chances, event)
        self._show(
            f"{len(kept)} of {len(regions)}" if len(regions) > 1 else "yes" if kept else "no", regions, chances, kept
        )
        return kept

    def _least_bad(self, chances: list[float], event: object) -> list[int]:
        if not self._inquiry.referring or max(chances, default=0) < _LEAST_REFERENT:
            return []
        self.kinds.add("strained")
        self.world.weight *= max(chances)
        return [self.world.choose([chance**2 for chance in chances], "least bad", event)]

    def _found(self, region: Region, name: str) -> objects.Found:
        found = self._look(
            objects.find, region, name, self._inquiry.closer, cost=0 if self._is_detectable(region, name) else 4
        )
        self.kinds.add(found.method)
        self._step["method"] = found.method
        if (
            not found.can_rule_out
            and max((candidate.score for candidate in found.regions), default=0) < _LEAST_PROPOSAL
        ):
            raise OutOfReachError(f"no detector here can tell whether there is any {name!r}")
        return found

    def _is_detectable(self, region: Region, name: str) -> bool:
        picture = self._picture(region)
        return bool(drawings.find_drawn(self._senses, picture, name) or nouns.meaning_of(name, self._senses.labels()))

    def _on_find(self, region: Region, name: str) -> list[dict[str, Any]]:
        found = self._found(region, name)
        kept = [place for place, candidate in enumerate(found.regions) if self._holds(candidate.score, candidate, "is")]
        kept = kept or self._least_bad([candidate.score for candidate in found.regions], name)
        if not kept and not found.can_rule_out:
            kept = [0]
        self._show(f"{len(kept)} found", found.regions, kept=kept)
        return [_as_json(found.regions[place]) for place in kept]

    def _on_exists(self, region: Region, name: str) -> bool:
        if self._is_detectable(region, name) or self._senses.toolbox.name("finder"):
            try:
                is_there = bool(self._on_find(region, name))
            except OutOfReachError:
                self.kinds.discard("wider")
            else:
                self._step["result"] = "yes" if is_there else "no"
                return is_there
        question = load_prompts("vlm")["exists"].format(noun=nouns.singular(nouns.cleaned(name)))
        chance = asking.chance_of_yes(self._look(_ask, region, question, cost=2))
        self.kinds.add("vlm")
        self._step["method"] = "vlm"
        return bool(self._sift([region], [chance], "has", name))

    def _on_the(self, region: Region, name: str) -> dict[str, Any] | None:
        found = self._found(region, name)
        candidates = found.regions
        presence = sigmoid(logit(candidates[0].score) + _PRESUPPOSITION_ODDS) if candidates else 0.0
        if not self._holds(presence, region, "the", name):
            self._show("none found", candidates, kept=[])
            return None
        place = self.world.choose([_salience(candidate) for candidate in candidates], region.image, "the", name)
        self._show("found" if len(candidates) == 1 else f"1 of {len(candidates)} candidates", candidates, kept=[place])
        return _as_json(candidates[place])

    def _on_one(self, regions: list[Region]) -> int:
        # Filters put the best fit first.
        place = self.world.choose(
            [_salience(region) / (1 + rank) for rank, region in enumerate(regions)], "one", regions[0].name
        )
        self._show(f"1 of {len(regions)}", regions, kept=[place])
        return place

    def _fit(self, region: Region, description: str) -> float:
        is_drawn = bool(drawings.drawn_shapes(self._senses, self._picture(region)))
        self.kinds.add(
            "drawing" if is_drawn else "colour" if attributes.is_colour(description.lower()) else "description"
        )
        try:
            return self._look(attributes.fits, region, description, cost=0 if is_drawn else 1)
        except UnaffordableError:
            return 0.3

    def _on_matches(self, regions: list[Region], description: str) -> list[int]:
        chances = [self._fit(region, description) for region in regions]
        if self._inquiry.referring and max(chances) >= _LEAST_DESCRIBED:
            # Someone who points with words picks ones that fit their object better than the others.
            self.world.weight *= max(chances)
            chances = [max(0.95 * (chance / max(chances)) ** _CONTRAST, chance**2) for chance in chances]
        return sorted(self._sift(regions, chances, description), key=lambda place: -chances[place])

    def _on_verify(self, region: Region, name: str, description: str) -> bool:
        subject = Region(region.image, region.box, name)
        if not region.name and self._is_detectable(region, name):
            likely = [candidate for candidate in self._found(region, name).regions if candidate.score > 0.3]
            subject = max(likely, key=_salience, default=subject)
        return bool(self._on_matches([subject], description))

    def _pick_word(self, region: Region, words: list[str], chances: Any) -> int:
        place = self.world.choose(chances.tolist(), region.image, region.box, words)
        self._show(words[place], [region], [float(chances[place])])
        return place

    def _on_best_text(self, region: Region, options: list[str], prefix: str) -> int:
        self.kinds.add("choice")
        return self._pick_word(region, options, self._look(attributes.option_probabilities, region, options, prefix))

    def _on_color(self, region: Region) -> str:
        self.kinds.add("drawing" if drawings.drawn_shapes(self._senses, self._picture(region)) else "colour")
        return EVERYDAY_WORDS[
            self._pick_word(region, list(EVERYDAY_WORDS), self._look(attributes.colour_probabilities, region))
        ]

    def _on_best_image(self, regions: list[Region], texts: list[str]) -> int:
        self.kinds.add("choice")
        matched = np.array([self._look(_mean_match, region, texts) for region in regions])
        if self._inquiry.referring and matched.max() < _LEAST_MATCH:
            self._show("none fits", regions, [sigmoid(value) for value in matched], [])
            raise NotFoundError(f"nothing that the detector knows looks like {texts[0]!r}")
        chances = softmax(matched).tolist()
        place = self.world.choose(chances, texts)
        self._show(f"1 of {len(regions)}", regions, chances, [place])
        return place

    def _depth_of(self, region: Region) -> layout.Depth:
        return partial(self._senses.depth, self._picture(region))

    def _on_relate(self, regions: list[Region], relation: str, others: list[Region]) -> list[int]:
        is_flat = bool(drawings.drawn_shapes(self._senses, self._picture(regions[0])))
        if is_flat and relation in layout.DEPTH_RELATIONS:
            raise OutOfReachError("a flat drawing has no depth")
        self.kinds.add(layout.evidence_for(relation))
        self._step["frame"] = "viewer"

        def chance(a: Region, b: Region) -> float:
            if a.image != b.image:
                raise ProgramError("patches of different images have no spatial relation")
            return (
                0.0
                if a.box == b.box
                else layout.relation_chance(relation, a.box, b.box, None if is_flat else self._depth_of(a))
            )

        chances = [max((chance(region, other) for other in others), default=0.0) for region in regions]
        return self._sift(regions, chances, relation, [other.name for other in others[:1]])

    def _on_at(self, regions: list[Region], side: str) -> list[int]:
        self.kinds.add("position")
        self._step["frame"] = "viewer"
        return self._sift(
            regions, [layout.side_chance(side, region.box, self._picture(region).box) for region in regions], side
        )

    def _on_edge(self, regions: list[Region], edge: str) -> list[int]:
        frames = [drawings.frame_of(self._senses, self._picture(region), region.box) for region in regions]
        return self._sift(
            regions,
            [float(layout.touches_edge(edge, r.box, frame)) for r, frame in zip(regions, frames, strict=True)],
            edge,
        )

    def _on_order(self, regions: list[Region], order: str) -> list[int]:
        self.kinds.add("depth" if order in ("nearest", "farthest") else "position")
        self._step["frame"] = "viewer"
        keys = layout.order_keys(order, [region.box for region in regions], self._depth_of(regions[0]))
        places = sorted(range(len(regions)), key=keys.__getitem__)
        self._show(f"{len(places)} in order", [regions[place] for place in places])
        return places

    def _on_depth(self, region: Region) -> float:
        self.kinds.add("depth")
        depth = self._depth_of(region)(region.box)
        self._show(round(depth, 3), [region])
        return depth

    def _lines(self, region: Region) -> tuple[list[dict[str, Any]], list[Region]]:
        self.kinds.add("text")
        lines = reading.lines_in(self._senses, self._picture(region), region.box)
        return lines, [Region(region.image, line["box"], line["text"], line["score"]) for line in lines]

    def _on_read(self, region: Region) -> str:
        lines, regions = self._lines(region)
        text = " ".join(line["text"] for line in lines)
        self._show(text, regions)
        return text

    def _on_says(self, region: Region, text: str) -> bool:
        lines, regions = self._lines(region)
        is_written = self._holds(reading.chance_written(lines, text), region, "says", text)
        self._show("yes" if is_written else "no", regions)
        return is_written

    def _on_query(self, regions: list[Region], question: str) -> str:
        self.kinds.add("vlm")
        shown = [(self._picture(region), region.box) for region in regions]
        key = ("query", question, *((region.image, region.box) for region in regions))
        answer = self._inquiry.look(
            key,
            lambda: asking.ask_vlm(self._senses, shown, question),
            replaying=self.world.index > 0,
            cost=_NEVER_IN_REPLAYS,
        )
        self._step["whole_scene"] = [box for _, box in shown] == [picture.box for picture in self._inquiry.pictures]
        self._show(answer.text, regions, [answer.probability or 1.0] * len(regions))
        return answer.text

    def _on_llm(self, question: str, long_answer: bool) -> str:
        self.kinds.add("llm")
        prompt = question if long_answer else load_prompts("planner")["short_answer"].format(question=question)
        ask = partial(self._senses.llm_reply, prompt, 128 if long_answer else 16)
        reply = self._inquiry.look(("llm", prompt), ask, replaying=self.world.index > 0, cost=_NEVER_IN_REPLAYS)
        self._step["result"] = reply if long_answer else reply.partition("\n")[0].rstrip(".")
        return self._step["result"]


def _ask(senses: Senses, picture: Picture, region: Region, question: str) -> asking.VlmAnswer:
    return asking.ask_vlm(senses, [(picture, region.box)], question)


def _mean_match(senses: Senses, picture: Picture, region: Region, texts: list[str]) -> float:
    return float(senses.match(picture, region.box, [f"a photo of {text}." for text in texts]).mean())
