"""Which boxes explain an answer: those that were counted or meant, numbered, and those only considered."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from seewhy.core.masks import from_run_lengths, polygons
from seewhy.core.result import Result
from seewhy.core.steps import Mark as StepMark
from seewhy.core.steps import Step, style_of
from seewhy.reports.shapes import Shapes, rings_of, shapes_of
from seewhy.reports.timeline import in_main_frame, tracks_in_main_frame

PALETTE = ("#ffb000", "#00c2ff", "#ff5fa2", "#4be37a", "#b491ff", "#ff7a45", "#d7f23a", "#2ee6d6")
CONSIDERED_COLOR = "#d0d0d0"
_LEAST_SCORE_DRAWN = 0.2
_INVERTING = {"where_not": "not", "not_related": "not", "clear_of_edge": "clear of the"}
"""These operations show the boxes that they drop as kept."""
_NOT_NARROWING = (
    "sorted_by", "order", "depth", "compute_depth", "keypoints", "posture", "raised_hands", "facing", "heading",
    "direction_from", "mask_area", "share",
)  # fmt: skip


class Place(NamedTuple):
    image: int
    box: tuple[float, ...]


@dataclass(frozen=True)
class Mark:
    image: int
    box: tuple[float, ...]
    label: str = ""
    color: str = CONSIDERED_COLOR
    shapes: Shapes = field(default_factory=Shapes)

    @property
    def kept(self) -> bool:
        return self.color != CONSIDERED_COLOR


@dataclass(frozen=True)
class Marked:
    marks: list[Mark]
    legend: list[tuple[str, str]]
    """Each colour, and what it stands for."""


@dataclass(eq=False)
class _Group:
    """What a look found, or what later steps kept of it."""

    title: str
    members: dict[Place, str] = field(default_factory=dict)
    """Each with its own label, if a number will not do."""
    is_counted: bool = True
    is_narrowed: bool = False


def marked(result: Result, page: int = 1) -> Marked:
    """Gives the marks for a result's images, of which a file with several pages is shown at that one."""
    if tracks := tracks_in_main_frame(result):
        labels = {Place(0, tuple(box)): str(number) for number, box in tracks.items()}
        return _numbered([_Group("tracks, numbered as they appear", labels, is_counted=False)], [])
    result = in_main_frame(result)
    groups, considered = _from_steps(result, page)
    is_answers_page = page == result.details.get("page", 1)
    if is_answers_page and "objects" in result.details:
        groups = _by_name(result)
    elif is_answers_page and result.boxes and not (groups and isinstance(result.value, bool | int | float)):
        groups, considered = _from_answer(result)
    numbered, shapes = _numbered(groups, considered), shapes_by_place(result.steps, page)
    for box, runs in zip(result.boxes, result.masks * is_answers_page, strict=False):
        shapes[Place(0, tuple(box))] = Shapes(rings_of(polygons(from_run_lengths(runs))))
    marks = [replace(mark, shapes=shapes.get(Place(mark.image, mark.box), Shapes())) for mark in numbered.marks]
    return Marked(marks, numbered.legend)


def shapes_by_place(steps: Sequence[Step], page: int) -> dict[Place, Shapes]:
    """Gathers all that the steps drew on each box."""
    gathered: dict[Place, StepMark] = {}
    for step in steps:
        for mark in marks_and_origin(step, page):
            gathered[_place(mark)] = gathered.get(_place(mark), mark) | mark
    return {place: shapes_of(mark) for place, mark in gathered.items()}


def marks_and_origin(step: Step, page: int) -> list[StepMark]:
    marks = on_page(step, page)
    return [*marks, step["origin"]] if marks and "origin" in step else marks


def _numbered(groups: list[_Group], considered: list[Place]) -> Marked:
    marks, legend = list[Mark](), list[tuple[str, str]]()
    for number, group in enumerate(groups):
        color = PALETTE[number % len(PALETTE)]
        count = len(group.members) if group.is_counted else "" if group.members else "none"
        legend.append((color, f"{group.title}: {count}" if count != "" else group.title))
        in_reading_order = sorted(group.members, key=lambda place: (place.image, place.box[0] + place.box[2]))
        for count, place in enumerate(in_reading_order, 1):
            marks.append(Mark(*place, group.members[place] or str(count) * group.is_counted, color))
    kept = {place for group in groups for place in group.members}
    if others := [Mark(*place) for place in dict.fromkeys(considered) if place not in kept]:
        legend.append((CONSIDERED_COLOR, f"considered, but left out: {len(others)}"))
    return Marked([*others, *marks], legend)


def _by_name(result: Result) -> list[_Group]:
    groups: dict[str, _Group] = {}
    for found in result.details["objects"]:
        groups.setdefault(found["name"], _Group(found["name"])).members[Place(0, tuple(found["box"]))] = ""
    return list(groups.values())


def _from_answer(result: Result) -> tuple[list[_Group], list[Place]]:
    places = [Place(0, tuple(box)) for box in result.boxes]
    if descriptions := result.details.get("descriptions"):
        described = {Place(0, tuple(entry["box"])): entry["phrase"] for entry in descriptions}
        return [_Group("described", described, is_counted=False)], []
    if result.details.get("task") == "locate":
        return [_Group("the best match", {places[0]: ""}, is_counted=False)], places[1:]
    # The answer's boxes do not say which image they are in, but the steps do.
    images = {tuple(mark["box"]): mark["image"] for step in result.steps for mark in step["boxes"]}
    members = {Place(images.get(place.box, 0), place.box): "" for place in places}
    return [_Group("the answer", members, is_counted=len(places) > 1)], []


def on_page(step: Step, page: int) -> list[StepMark]:
    return [mark for mark in step["boxes"] if mark.get("page", step.get("page", 1)) == page]


def _place(mark: StepMark) -> Place:
    return Place(mark["image"], tuple(mark["box"]))


def _words_of(step: Step) -> str:
    values = [item for value in step["arguments"].values() for item in (value if isinstance(value, list) else [value])]
    words = " ".join(str(value) for value in values if value is not None)
    if step["operation"] in _INVERTING:
        return f"{_INVERTING[step['operation']]} {words}"
    return words if words and isinstance(values[0], str) else f"{step['operation'].replace('_', ' ')} {words}".strip()


def _from_steps(result: Result, page: int) -> tuple[list[_Group], list[Place]]:
    """Follows each look through the steps that narrowed it, and gives the groups that were left at the end."""
    groups: dict[object, _Group] = {}
    considered: list[Place] = []
    for step in result.steps:
        shown = {_place(mark): mark for mark in on_page(step, page)}
        if style_of(step) == "found" and step.get("method") != "vlm":
            group = _group_of_look(step, groups)
        elif step["operation"] in _NOT_NARROWING or not (parent := _holder(list(groups.values()), set(shown))):
            continue
        else:
            title = f"{parent.title}, {_words_of(step)}"
            group = groups.setdefault((parent, title), _Group(title))
            parent.is_narrowed |= group is not parent
        is_inverted = step["operation"] in _INVERTING
        group.members |= {place: "" for place, mark in shown.items() if mark["kept"] != is_inverted}
        considered += [place for place, mark in shown.items() if mark["kept"] or mark["score"] >= _LEAST_SCORE_DRAWN]
    return [group for group in groups.values() if not group.is_narrowed], considered


def _group_of_look(step: Step, groups: dict[object, _Group]) -> _Group:
    if step.get("role") == "text" or step["operation"] in ("read", "read_text", "says"):
        return groups.setdefault("text", _Group("text that was read", is_counted=False))
    noun = _words_of(step)
    if step["operation"] == "the":
        return groups.setdefault(("the", noun), _Group(f"the {noun}", is_counted=False))
    group = groups.setdefault(("look", noun), _Group(noun, is_counted=False))
    group.is_counted |= step["operation"] not in ("exists", "share_of")  # These show one box, however many there are.
    return group


def _holder(groups: list[_Group], places: set[Place]) -> _Group | None:
    """Finds the group that a step narrowed: the first that is just those boxes, or else the last that holds them."""
    holders = [group for group in groups if places and places <= group.members.keys()]
    return next((group for group in holders if len(group.members) == len(places)), holders[-1] if holders else None)
