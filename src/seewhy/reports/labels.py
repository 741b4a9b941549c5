"""Places labels by their boxes so that none covers another."""

from collections.abc import Iterator, Sequence

Rectangle = tuple[float, float, float, float]
Size = tuple[float, float]


def placed(boxes: Sequence[Sequence[float]], sizes: Sequence[Size], frame: Size) -> list[Rectangle | None]:
    """Gives each label a place that touches its box, or None if it has no width or there is no room.

    Small boxes choose first, since they have the fewest places.
    """
    places: list[Rectangle | None] = [None] * len(boxes)
    taken: list[Rectangle] = []
    for number in sorted(range(len(boxes)), key=lambda number: _area(boxes[number])):
        if sizes[number][0]:
            free = (
                place
                for place in _places_by(boxes[number], sizes[number], frame)
                if not any(overlap(place, other) for other in taken)
            )
            if place := next(free, None):
                places[number] = place
                taken.append(place)
    return places


def overlap(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _area(box: Sequence[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _places_by(box: Sequence[float], size: Size, frame: Size) -> Iterator[Rectangle]:
    (x0, y0, x1, y1), (width, height) = box, size
    across = (x0, x1 - width, (x0 + x1 - width) / 2)
    inside = [(x, y) for y in (y0, y1 - height) for x in across]
    outside = [(x, y) for y in (y0 - height, y1) for x in across]
    beside = [(x, y) for x in (x0, x0 - width, x1) for y in ((y0 + y1 - height) / 2, y0, y1 - height)]
    # Inside its box a label cannot be taken for a neighbour's, but it must not hide a small object.
    is_roomy = _area(box) > 4 * width * height
    for x, y in (inside + outside if is_roomy else outside + inside) + beside:
        left, top = max(min(x, frame[0] - width), 0), max(min(y, frame[1] - height), 0)
        yield left, top, left + width, top + height
