"""Follows a noun's objects through a video: BoT-SORT on the sampled frames' boxes, carried along in between."""

from collections.abc import Callable, Iterator

import numpy as np
from trackforge import BOTSORT

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, area
from seewhy.language import nouns
from seewhy.scene import candidates, objects
from seewhy.scene.flow import FLOW_SIDE, Flow
from seewhy.scene.footage import Footage, Span, Still
from seewhy.scene.trails import Glimpse, Trail, glimpse_of, joined

_FAINTEST = 0.1
_FARTHEST_BY_LOOKS = 0.9
"""One minus the IoU down to which colours may match two boxes. The tracker's own 0.5 is for a look at every frame."""
_TRACKER_MEMORY = 30


def trails_of(footage: Footage, name: str, span: Span) -> list[Trail]:
    """Gives the trails in order of appearance, doubtful ones too.

    For a narrower noun its class is followed, and each is judged once, in its best view.
    """
    perception = footage.perception
    meaning = nouns.meaning_of(name, perception.labels())
    is_narrower = meaning and meaning.scope != "wider" and (meaning.scope == "narrower" or meaning.phrase)
    followed = meaning.shared_name if meaning and is_narrower else name

    def look(still: Still) -> list[Region]:
        return objects.objects_of(perception, footage.frame(still), followed).ranked

    trails = [trail for shot in _shots(footage, span) for trail in joined(_followed(footage, shot, look))]
    if meaning and is_narrower:
        for trail in trails:
            view = trail.best_view
            judged = candidates.narrowed(perception, footage.frame(view.still), view.region, meaning)
            trail.fit = judged.score / view.region.score
    return sorted(trails, key=lambda trail: (trail.start, -trail.best_view.size))


def _shots(footage: Footage, span: Span) -> Iterator[Span]:
    start = span[0]
    for still in footage.stills(span):
        if still.follows_a_cut and still.start > start:
            yield start, still.start
            start = still.start
    if start < span[1]:
        yield start, span[1]


def _followed(footage: Footage, shot: Span, look: Callable[[Still], list[Region]]) -> list[Trail]:
    size, thumbnail = np.array([footage.video.width, footage.video.height]), footage.reader.thumbnail
    tracker, trails = BOTSORT(proximity_thresh=_FARTHEST_BY_LOOKS), dict[int, Trail]()
    sampled, last_look, in_view = set(footage.sampled(shot)), None, list[Trail]()
    glimpses, shares, camera, grey = list[Glimpse](), np.zeros((0, 4)), np.zeros(2), np.zeros(0)
    for still in footage.stills(shot):
        if glimpses:
            flow = Flow(grey, grey := thumbnail(still.tick, FLOW_SIDE, "gray"))
            camera, shares = camera + flow.of_background(shares) * size, flow.moved(shares)
        if still not in sampled:
            _matched(tracker, shares * np.tile(size, 2), glimpses, still)
            continue
        footage.report("Following", still.tick)
        regions, glimpses = [one for one in look(still) if one.score >= _FAINTEST and area(one.box)], []
        if regions:
            colors, grey = (thumbnail(still.tick, FLOW_SIDE, layout) for layout in ("rgb24", "gray"))
            glimpses = [glimpse_of(still, region, size, camera, colors) for region in regions]
        shares = np.reshape([region.box for region in regions], (-1, 4)) / np.tile(size, 2)
        between = (last_look.end + still.start) / 2 if last_look else shot[0]
        for trail in in_view:
            trail.end = between
        last_look, in_view = still, []
        for number, glimpse in _matched(tracker, shares * np.tile(size, 2), glimpses, still).items():
            in_view.append(trail := trails.setdefault(number, Trail(between, shot[1])))
            trail.end = shot[1]
            trail.glimpses.append(glimpse)
    return list(trails.values())


def _matched(tracker: BOTSORT, boxes: Array, glimpses: list[Glimpse], still: Still) -> dict[int, Glimpse]:
    """Gives the glimpse that each track has moved to. The tracker counts time in steps, so it takes one a tick."""
    rows = [([*box[:2], *(box[2:] - box[:2])], one.region.score, 0) for box, one in zip(boxes, glimpses, strict=True)]
    colors = [one.colors.tolist() for one in glimpses]
    *_, tracks = (tracker.update(rows, colors) for _ in range(min(still.end - still.start, _TRACKER_MEMORY + 2)))
    return {number: glimpses[place] for number, *_, place in tracks if place is not None}
