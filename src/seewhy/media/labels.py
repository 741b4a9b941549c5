"""Reads the boxes that people have labelled on a folder of photos, in COCO's or YOLO's format."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from seewhy.core.boxes import Box
from seewhy.core.errors import InputError, one_line
from seewhy.media.formats import IMAGE_ENDINGS
from seewhy.media.walking import find_files


@dataclass(frozen=True)
class LabelledBox:
    name: str
    box: Box
    is_crowd: bool = False
    frame: tuple[float, float] = (1, 1)
    """The photo's width and height, in the box's units."""

    @property
    def shares(self) -> Box:
        (x0, y0, x1, y1), (width, height) = self.box, self.frame
        return x0 / width, y0 / height, x1 / width, y1 / height


Labelled = dict[Path, list[LabelledBox]]


def read_labels(folder: Path, class_names: list[str]) -> Labelled:
    """Gives each photo's boxes. YOLO's numbers stand for `class_names`, unless the folder names its classes."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    photos = [Path(path) for path in find_files([str(folder)], IMAGE_ENDINGS).files]
    labelled: Labelled = {}
    for path in sorted(folder.rglob("*.json")):
        labelled |= _coco_labels(path, photos)
    labelled = labelled or _yolo_labels(photos, _yolo_names(folder) or class_names)
    if not any(labelled.values()):
        raise InputError(f"{folder}: holds no photos with COCO's JSON or YOLO's .txt labels")
    return labelled


def _plain(name: object) -> str:
    return str(name).lower().replace("_", " ").strip()


def coco_boxes(coco: dict[str, Any]) -> dict[str, list[LabelledBox]]:
    """Gives the boxes of a parsed COCO file, by the photos' file names."""
    names = {category["id"]: _plain(category["name"]) for category in coco["categories"]}
    images = {image["id"]: image for image in coco["images"]}
    boxes: dict[str, list[LabelledBox]] = {image["file_name"]: [] for image in images.values()}
    for annotation in coco["annotations"]:
        image, (x, y, width, height) = images[annotation["image_id"]], annotation["bbox"]
        frame = (image["width"], image["height"])
        if min(frame) <= 0:
            raise ValueError(f"{image['file_name']} has no size")
        name, is_crowd = names[annotation["category_id"]], bool(annotation.get("iscrowd"))
        boxes[image["file_name"]].append(LabelledBox(name, (x, y, x + width, y + height), is_crowd, frame))
    return boxes


def _coco_labels(path: Path, photos: list[Path]) -> Labelled:
    try:
        coco = json.loads(path.read_bytes())
        boxes = coco_boxes(coco) if isinstance(coco, dict) and "annotations" in coco else {}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path}: cannot be read as COCO labels ({error!r})") from None
    by_name = defaultdict(list)
    for photo in photos:
        by_name[photo.name].append(photo)
    labelled = {}
    for name, found in boxes.items():
        named = path.parent / name.replace("\\", "/")
        # Labelling tools keep the photos beside the file, or in a folder that it does not name.
        if meant := [named] if named.is_file() else by_name[named.name]:
            if len(meant) > 1:
                raise InputError(f"{path}: {name} may be {meant[0]} or {meant[1]}")
            labelled[meant[0]] = found
    return labelled


def _yolo_names(folder: Path) -> dict[int, str]:
    for path in (*sorted(folder.glob("*.y*ml")), *folder.rglob("classes.txt")):
        try:
            text = path.read_text("utf-8-sig")
            content = {"names": text.splitlines()} if path.suffix == ".txt" else yaml.safe_load(text)
        except (OSError, ValueError, yaml.YAMLError) as error:
            raise InputError(f"{path}: cannot be read ({one_line(error, 120)})") from None
        if isinstance(content, dict) and isinstance(names := content.get("names"), list | dict):
            return dict(enumerate(names)) if isinstance(names, list) else names
    return {}


def _yolo_labels(photos: list[Path], names: dict[int, str] | list[str]) -> Labelled:
    """Reads the file beside each photo, or under `labels` in place of `images`. A photo without one shows nothing."""
    labelled = {}
    for photo in photos:
        beside = photo.with_suffix(".txt")
        before, found, after = beside.absolute().as_posix().rpartition("/images/")
        path = Path(f"{before}/labels/{after}") if found and not beside.exists() else beside
        try:
            rows = [line.split() for line in path.read_text("utf-8-sig").splitlines()] if path.exists() else []
            labelled[photo] = [LabelledBox(_plain(names[int(row[0])]), _yolo_box(row[1:])) for row in rows if row]
        except (OSError, ValueError, LookupError):
            raise InputError(f"{path}: each line must be a known class's number, then x, y, width and height") from None
    return labelled


def _yolo_box(cells: list[str]) -> Box:
    numbers = list(map(float, cells))
    if len(numbers) > 5:  # An outline
        return min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2])
    x, y, width, height = numbers[:4]
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
