"""Draws a map, and a route on it in one colour for each sentence."""

from itertools import cycle, pairwise

from PIL import Image, ImageColor, ImageDraw

from seewhy.reports.labels import placed
from seewhy.reports.marks import PALETTE
from seewhy.reports.pictures import INK, PAPER, QUIET_INK, font_of_size, framed
from seewhy.routes.floor import UNKNOWN, Floor, Pose
from seewhy.routes.following import Route

_LONGEST_STEP, _SHORTEST_STEP, _USUAL_SIZE, _MARGIN, _TEXT = 120, 20, 1100, 90, 15
_HALL_COLOR, _TINT = "#464c59", 0.22
_Point = tuple[float, float]


class _Canvas:
    def __init__(self, floor: Floor) -> None:
        self.xs, self.ys = (range(min(axis), max(axis) + 1) for axis in zip(*floor.places, strict=True))
        self.step = min(max(_USUAL_SIZE // max(len(self.xs), len(self.ys)), _SHORTEST_STEP), _LONGEST_STEP)
        size = ((len(self.xs) - 1) * self.step + 2 * _MARGIN, (len(self.ys) - 1) * self.step + 2 * _MARGIN)
        self.image = Image.new("RGB", size, PAPER)
        self.draw = ImageDraw.Draw(self.image)

    def point(self, x: float, y: float) -> _Point:
        return _MARGIN + (x - self.xs[0]) * self.step, _MARGIN + (y - self.ys[0]) * self.step

    def stroke(self, start: Pose, end: Pose, color: str, width: int) -> None:
        (x0, x1), (y0, y1) = map(sorted, zip(self.point(*start.place), self.point(*end.place), strict=True))
        self.draw.rectangle((x0 - width / 2, y0 - width / 2, x1 + width / 2, y1 + width / 2), color)

    def pointer(self, pose: Pose, color: str) -> None:
        """Draws a triangle that points the way the pose faces, or a disc if that is unknown."""
        centre = self.point(*pose.place)
        if pose.heading == UNKNOWN:
            self.draw.circle(centre, 9, color, PAPER)
            return
        across, down = pose.stepped().x - pose.x, pose.stepped().y - pose.y
        corners = [(15, 0), (-7, 10), (-7, -10)]
        points = [(centre[0] + a * across - b * down, centre[1] + a * down + b * across) for a, b in corners]
        self.draw.polygon(points, color, PAPER)


def _hall_color(floor: Floor, names: tuple[str, ...]) -> str:
    """Tints a hall that is called by a colour."""
    words = " ".join(wording for name in names[:1] for wording in (name, *floor.aliases.get(name, ()))).lower().split()
    tint = next((word for word in words if word in ImageColor.colormap), _HALL_COLOR)
    channels = zip(ImageColor.getrgb(_HALL_COLOR), ImageColor.getrgb(tint), strict=True)
    return "#" + "".join(f"{round(plain + _TINT * (tinted - plain)):02x}" for plain, tinted in channels)


def route_picture(floor: Floor, route: Route) -> Image.Image:
    canvas = _Canvas(floor)
    for pose, names in floor.halls.items():
        canvas.stroke(pose, pose.stepped(), _hall_color(floor, names), min(canvas.step // 2, 26))
    for place in floor.places:
        canvas.draw.circle(canvas.point(*place), 6 if place in floor.landmarks else 2, QUIET_INK)
    keys = [
        (color, f"{number}. {step.sentence}")
        for number, (step, color) in enumerate(zip(route.steps, cycle(PALETTE)), 1)
    ]
    for step, (color, _) in zip(route.steps, keys, strict=True):
        for before, after in pairwise(step.path):
            canvas.stroke(before, after, color, 6)
    canvas.pointer(route.path[0], INK)
    for step, (color, _) in zip(route.steps, keys, strict=True):
        if step.path[-1].place != route.path[0].place and len(step.path) > 1:
            canvas.pointer(step.path[-1], color)
    canvas.draw.circle(canvas.point(*route.end.place), 19, outline=INK, width=2)
    _write_labels(canvas, floor)
    goal = ", ".join([f"{route.end.x},{route.end.y}", *route.steps[-1].here])
    return framed(canvas.image, f"From {route.path[0]}", f"To {goal}", f"confidence {route.confidence:.0%}", keys)


def _write_labels(canvas: _Canvas, floor: Floor) -> None:
    font = font_of_size(_TEXT)
    every = 1 if canvas.step >= 2 * _TEXT else 5
    for x in canvas.xs[::every]:
        canvas.draw.text((canvas.point(x, 0)[0], _TEXT), str(x), QUIET_INK, font, "mm")
    for y in canvas.ys[::every]:
        canvas.draw.text((1.5 * _TEXT, canvas.point(0, y)[1]), str(y), QUIET_INK, font, "mm")
    labels = [(canvas.point(*place), ", ".join(names), INK) for place, names in floor.landmarks.items()]
    for pose, names in floor.halls.items():
        if names and pose.heading in (90, 180) and floor.halls.get(pose.turned(180), ())[:1] != names[:1]:
            ahead = pose.stepped()
            labels.append((canvas.point((pose.x + ahead.x) / 2, (pose.y + ahead.y) / 2), names[0], QUIET_INK))
    boxes = [(x - 14, y - 14, x + 14, y + 14) for (x, y), _, _ in labels]
    sizes = [(font.getlength(text) + 4, 1.3 * _TEXT) for _, text, _ in labels]
    for (_, text, color), box in zip(labels, placed(boxes, sizes, canvas.image.size), strict=True):
        if box:
            canvas.draw.text((box[0] + 2, box[1]), text, color, font, stroke_width=2, stroke_fill=PAPER)
