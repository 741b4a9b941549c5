"""Where things are, from the viewer's side, as probabilities that grade off near each boundary."""

import math
from collections.abc import Callable
from functools import partial

from seewhy.core.boxes import Box, area, centre, share_inside
from seewhy.core.odds import sigmoid

Depth = Callable[[Box], float]
DEPTH_RELATIONS = ("in front of", "behind", "closer than", "farther than")
_STACKED = 1.5
_CONVERSES = {
    "right of": "left of", "below": "above", "behind": "in front of", "containing": "inside",
    "farther than": "closer than", "smaller than": "larger than", "shorter than": "taller than",
}  # fmt: skip


def evidence_for(relation: str) -> str:
    """Names the evidence that a relation rests on.

    Boxes show position plainly, and only suggest contact or nearness.
    """
    if relation in DEPTH_RELATIONS:
        return "depth"
    return "contact" if relation in ("on", "inside", "containing", "touching", "near", "far from") else "position"


def _extent(box: Box, axis: int) -> float:
    return max(box[axis + 2] - box[axis], 1)


def _gap(a: Box, b: Box, axis: int) -> float:
    return max(a[axis], b[axis]) - min(a[axis + 2], b[axis + 2])


def _precedes(a: Box, b: Box, axis: int) -> float:
    lead = (centre(b)[axis] - centre(a)[axis]) / (_extent(a, axis) + _extent(b, axis))
    return sigmoid(24 * lead - 0.8)


def _separation(a: Box, b: Box) -> float:
    """The gap between edges, in units of the two objects' size."""
    return math.hypot(max(_gap(a, b, 0), 0), max(_gap(a, b, 1), 0)) / max((area(a) * area(b)) ** 0.25, 1)


def _further_back(a: Box, b: Box, depth: Depth | None) -> float:
    return math.log(max(depth(b), 1e-6) / max(depth(a), 1e-6)) if depth else 0.0


def chance_of_like_depth(a: Box, b: Box, depth: Depth) -> float:
    """Gives the chance that two things are near enough in depth to touch."""
    return sigmoid(3 - 7 * abs(_further_back(a, b, depth)))


def relation_chance(relation: str, a: Box, b: Box, depth: Depth | None) -> float:
    """Gives the chance that `a` stands in the relation to `b`. `depth` is None for a flat drawing."""
    if relation in _CONVERSES:
        relation, a, b = _CONVERSES[relation], b, a
    in_contact = sigmoid(3 - 60 * _separation(a, b))
    further_back = partial(_further_back, a, b, depth)
    match relation:
        case "left of":
            return _precedes(a, b, 0)
        case "above":
            return _precedes(a, b, 1)
        case "closer than":
            return sigmoid(20 * further_back())
        case "in front of":
            lined_up = sigmoid(3 - 3 * _gap(a, b, 0) / max(_extent(a, 0), _extent(b, 0)))
            return sigmoid(20 * further_back() - 0.3) * lined_up
        case "inside":
            return sigmoid(14 * (share_inside(a, b) - 0.78)) * (area(a) < area(b))
        case "on":
            supported = sigmoid(8 * (-_gap(a, b, 0) / min(_extent(a, 0), _extent(b, 0)) - 0.5))
            higher = sigmoid(10 * (b[3] - a[3]) / _extent(b, 1) + 1)
            return in_contact * supported * higher * sigmoid(2 * math.log(2.5 * max(area(b), 1) / max(area(a), 1)) + 1)
        case "touching" if depth:
            overlap = max(share_inside(a, b), share_inside(b, a))
            return in_contact * sigmoid(8 * overlap - 0.5) * (chance_of_like_depth(a, b, depth) if overlap else 1)
        case "touching":
            return sigmoid(6 - 60 * _separation(a, b))
        case "near" | "far from":
            beside = sigmoid(4 * (0.8 - _separation(a, b)))
            near = beside * (sigmoid(4 - 6 * abs(further_back())) if beside > 0.1 else 1)
            return near if relation == "near" else 1 - near
        case "larger than":
            return sigmoid(15 * math.log(max(area(a), 1) / max(area(b), 1)) - 0.5)
        case "taller than":
            return sigmoid(30 * math.log(_extent(a, 1) / _extent(b, 1)) - 0.5)
    raise ValueError(relation)


def side_chance(side: str, box: Box, frame: Box) -> float:
    x, y = ((centre(box)[axis] - centre(frame)[axis]) / _extent(frame, axis) for axis in (0, 1))
    margins = {"left": -x, "right": x, "top": -y, "bottom": y, "middle": 0.17 - abs(x)}
    return sigmoid(40 * min(margins[word] for word in side.split()))


def between_chance(box: Box, first: Box, second: Box) -> float:
    """Judges whether a box's centre lies along the line from one box to another, and not far off it."""
    if box in (first, second):
        return 0.0
    point, start, end = (complex(*centre(one)) for one in (box, first, second))
    place = (point - start) / (end - start or 1)
    return sigmoid(30 * (0.47 - abs(place.real - 0.5))) * sigmoid(8 * (0.8 - abs(place.imag)))


def distance(a: Box, b: Box) -> float:
    """Measures the gap between edges, with a share of that between centres to rank boxes that overlap."""
    return math.hypot(max(_gap(a, b, 0), 0), max(_gap(a, b, 1), 0)) + 0.5 * math.dist(centre(a), centre(b))


def touches_edge(edge: str, box: Box, frame: Box) -> bool:
    gaps = {name: abs(box[place] - frame[place]) for place, name in enumerate(("left", "top", "right", "bottom"))}
    return (min(gaps.values()) if edge == "any" else gaps[edge]) <= max(
        0.01 * min(_extent(frame, 0), _extent(frame, 1)), 1
    )


def order_keys(order: str, boxes: list[Box], depth: Depth) -> list[float]:
    """Gives each box a key that sorts it into the order, least first."""
    xs, ys = (sorted(centre(box)[axis] for box in boxes) for axis in (0, 1))
    # Things that are stacked, or stand one behind another, have their middle along the height.
    along, line = (1, ys) if ys[-1] - ys[0] > _STACKED * (xs[-1] - xs[0]) else (0, xs)
    middle = (line[0] + line[(len(line) - 1) // 2] + line[len(line) // 2] + line[-1]) / 4
    measures: dict[tuple[str, str], Callable[[Box], float]] = {
        ("leftmost", "rightmost"): lambda box: centre(box)[0],
        ("topmost", "bottommost"): lambda box: centre(box)[1],
        ("smallest", "largest"): area,
        ("shortest", "tallest"): lambda box: _extent(box, 1),
        ("nearest", "farthest"): depth,
        ("middle", ""): lambda box: abs(centre(box)[along] - middle),
    }
    pair = next(pair for pair in measures if order in pair)
    return [measures[pair](box) * (1 if order == pair[0] else -1) for box in boxes]
