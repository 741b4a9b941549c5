"""Slide shows and pans made from COCO photos, with questions that their boxes answer."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from PIL import Image, ImageOps

from seewhy.language.phrasing import plural, with_article
from seewhy.media.video import write_mp4

_RATE = 10
_SLIDE_WH, _SLIDES = (640, 480), 6
_PAN_SECONDS, _WINDOW = 8, 0.5
_LEAST_AREA = 0.01
_IN_VIEW = 0.25
"""The share of an object's width from which it has appeared."""


@dataclass(frozen=True)
class Row:
    clip: Path
    question: str
    answer: bool | int | float | str
    """A float is a time."""
    label: str
    """What the planner should write."""
    kind: str = "clips"


@dataclass(frozen=True)
class _Photo:
    path: Path
    width: int
    height: int
    boxes: dict[str, list[list[float]]]
    unclear: set[str]
    """The classes with a tiny or crowded box, about which nothing is asked."""


def _photos(data: Path, part: str) -> list[_Photo]:
    coco = json.loads((data / "photos/coco.json").read_text())
    names, labels = {one["id"]: one["name"] for one in coco["categories"]}, defaultdict(list)
    for label in coco["annotations"]:
        labels[label["image_id"]].append(label)
    photos = []
    for image in (one for one in coco["images"] if one["part"] == part):
        boxes, unclear = defaultdict(list), set()
        for label in labels[image["id"]]:
            boxes[name := names[label["category_id"]]].append(label["bbox"])
            if label["iscrowd"] or label["bbox"][2] * label["bbox"][3] < _LEAST_AREA * image["width"] * image["height"]:
                unclear.add(name)
        photos.append(
            _Photo(data / "photos" / image["file_name"], image["width"], image["height"], dict(boxes), unclear)
        )
    return photos


def _when(noun: str) -> str:
    return f'video.when(lambda f: f.exists("{noun}"))'


def _write(path: Path, images: Iterator[Image.Image]) -> None:
    if not path.exists():
        with path.open("wb") as file:
            write_mp4(file, images, _RATE)


def _slide_show(path: Path, photos: list[_Photo], nouns: list[str], chance: random.Random) -> list[Row]:
    ticks = [chance.randint(_RATE, 3 * _RATE) for _ in photos]
    ends = [end / _RATE for end in accumulate(ticks)]
    starts, unclear = [0.0, *ends], set().union(*(photo.unclear for photo in photos))
    slides = {
        noun: [n for n, photo in enumerate(photos) if noun in photo.boxes] for noun in nouns if noun not in unclear
    }
    present, absent = ([noun for noun in slides if bool(slides[noun]) is wanted] for wanted in (True, False))
    if len({slides[noun][0] for noun in present}) < 3:
        return []
    images = (ImageOps.pad(Image.open(photo.path).convert("RGB"), _SLIDE_WH) for photo in photos)
    _write(path, (image for image, count in zip(images, ticks, strict=True) for _ in range(count)))
    a, b, c, d, e, f = (chance.choice(present) for _ in range(6))
    other, missing = chance.choice([one for one in present if slides[one][0] != slides[c][0]]), chance.choice(absent)
    slide = chance.choice(slides[f])
    second = int(starts[slide]) + 1 if int(starts[slide]) + 1 < ends[slide] else int(starts[slide])
    rows = [
        (f"When does the {a} first appear?", starts[slides[a][0]], f"{_when(a)}.first()"),
        (f"When is the {b} last seen?", ends[slides[b][-1]], f"{_when(b)}.last()"),
        (
            f"Does the {c} come before the {other}?",
            slides[c][0] < slides[other][0],
            f"{_when(c)}.starts_before({_when(other)})",
        ),
        (
            f"For how long is {with_article(d)} visible?",
            sum(ticks[n] for n in slides[d]) / _RATE,
            f"{_when(d)}.duration()",
        ),
        (
            f"What is the most {plural(e)} at once?",
            max(len(photos[n].boxes[e]) for n in slides[e]),
            f'video.most(lambda f: f.count("{e}"))',
        ),
        (
            f"How many {plural(f)} are there at {second} seconds?",
            len(photos[slide].boxes[f]),
            f'video.at({second}).count("{f}")',
        ),
        (f"Is there {with_article(b)}?", True, f'exists("{b}")'),
        (f"Is there {with_article(missing)}?", False, f'exists("{missing}")'),
    ]
    return [Row(path, *row, "slides") for row in rows]


def _pan(path: Path, photo: _Photo, nouns: list[str], chance: random.Random) -> list[Row]:
    window = round(photo.width * _WINDOW)
    coming = [noun for noun in photo.boxes.keys() - photo.unclear if min(box[0] for box in photo.boxes[noun]) > window]
    if not coming or photo.width < photo.height:
        return []
    noun, missing = chance.choice(sorted(coming)), chance.choice([one for one in nouns if one not in photo.boxes])
    image, count, way = Image.open(photo.path).convert("RGB"), _PAN_SECONDS * _RATE, photo.width - window
    lefts = (round(way * tick / (count - 1)) for tick in range(count))
    _write(path, (image.crop((left, 0, left + window, photo.height)) for left in lefts))
    edge = min(x + _IN_VIEW * width for x, _, width, _ in photo.boxes[noun])
    rows = [
        (
            f"When does the {noun} come into view?",
            round((edge - window) / way * _PAN_SECONDS, 1),
            f"{_when(noun)}.first()",
        ),
        (f"Is there {with_article(noun)}?", True, f'exists("{noun}")'),
        (f"Do we ever see {with_article(missing)}?", False, f"{_when(missing)}.ever()"),
    ]
    return [Row(path, *row, "pans") for row in rows]


def made_rows(data: Path, part: str, folder: Path, shows: int = 5, pans: int = 10) -> list[Row]:
    """Writes the clips into the folder, unless they are there, and gives eight questions a show and three a pan."""
    photos, chance = _photos(data, part), random.Random(part)
    nouns, of_shows, of_pans = sorted({noun for photo in photos for noun in photo.boxes}), [], []
    chance.shuffle(photos)
    while len(of_shows) < shows:
        slides = [photos.pop() for _ in range(_SLIDES)]
        of_shows += filter(None, [_slide_show(folder / f"{part}_show_{len(of_shows)}.mp4", slides, nouns, chance)])
    while len(of_pans) < pans:
        of_pans += filter(None, [_pan(folder / f"{part}_pan_{len(of_pans)}.mp4", photos.pop(), nouns, chance)])
    return [row for rows in (*of_shows, *of_pans) for row in rows]
