"""Writes the results of `locate --all` as a COCO or YOLO data set, and never over labels that someone has edited."""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Sequence
from itertools import cycle, zip_longest
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

from seewhy import __version__
from seewhy.core.errors import InputError
from seewhy.core.masks import RunLengths, from_run_lengths, polygons
from seewhy.core.result import Result
from seewhy.media.formats import ending_of
from seewhy.media.images import decode, read_image_file
from seewhy.store.files import as_storage_error, check_output, file_digest, replacing

_READ_BY_ALL = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
_EDITED = "exists, and is not an unedited export of seewhy's; move it away or choose another output"


def _class_names(results: Sequence[Result]) -> list[str]:
    """Lists the names in the order asked for, or by the alphabet if they differ from picture to picture."""
    lists = {tuple(result.value) for result in results if isinstance(result.value, dict)}
    return list(lists.pop()) if len(lists) == 1 else sorted(set().union(*lists))


def _relative_names(results: Sequence[Result], paths: Sequence[str]) -> list[str]:
    """Names each file from the folder that was given, or that holds all that were."""
    folders = [os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path)) for path in paths]
    return [Path(os.path.relpath(result.images[0], os.path.commonpath(folders))).as_posix() for result in results]


def _edges(runs: RunLengths, box: Sequence[int]) -> list[list[int]]:
    """Gives the polygons around a mask's parts, or its box for a mask too thin to have one."""
    x0, y0, x1, y1 = box
    return polygons(from_run_lengths(runs), holes=False) or [[x0, y0, x1, y0, x1, y1, x0, y1]]


def _as_one(parts: list[list[int]]) -> list[int]:
    """Joins polygons by bridges of no width, since YOLO has one for each object."""
    first, *others = parts
    return first + [value for part in others for value in (*first[:2], *part, *part[:2])] + first[:2] * bool(others)


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


class Coco:
    def __init__(self, output: Path, paths: Sequence[str]) -> None:
        self.path, self._paths = output / "annotations.json" if output.is_dir() else output, paths
        check_output(self.path, list(paths))
        self._check_is_ours()

    def _check_is_ours(self) -> None:
        if self.path.is_file() and self.path.stat().st_size:
            try:
                content = json.loads(self.path.read_bytes())
                is_ours = content.pop("info")["checksum"] == _checksum(content)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                is_ours = False
            if not is_ours:
                raise InputError(f"{self.path} {_EDITED}")

    def write(self, results: Sequence[Result]) -> None:
        ids = {name: number for number, name in enumerate(_class_names(results), 1)}
        images, annotations = list[dict[str, Any]](), list[dict[str, Any]]()
        for result, name in zip(results, _relative_names(results, self._paths), strict=True):
            width, height = result.details["size"]
            images.append({"id": len(images) + 1, "file_name": name, "width": width, "height": height})
            for found, runs in zip_longest(result.details["objects"], result.masks):
                x0, y0, x1, y1 = found["box"]
                annotations.append(
                    {"id": len(annotations) + 1, "image_id": len(images), "category_id": ids[found["name"]]}
                    | {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0), "score": found["score"]}
                    | {"segmentation": [], "iscrowd": 0}
                    | ({"segmentation": _edges(runs, found["box"]), "area": sum(runs["counts"][1::2])} if runs else {})
                )
        categories = [{"id": number, "name": name, "supercategory": ""} for name, number in ids.items()]
        content = {"licenses": [], "images": images, "annotations": annotations, "categories": categories}
        info = {"description": f"Found by seewhy {__version__}", "checksum": _checksum(content)}
        self._check_is_ours()
        with as_storage_error(self.path), replacing(self.path) as draft:
            draft.write(json.dumps({"info": info} | content).encode())


class Yolo:
    """Ultralytics' layout. The images are copies, since it rewrites those that it takes for damaged."""

    _MANIFEST = ".seewhy.json"

    def __init__(self, output: Path, paths: Sequence[str]) -> None:
        self.path, self._paths = output.resolve(), paths
        if not self.path.parent.is_dir():
            raise InputError(f"cannot write {output}: there is no folder {output.parent}")
        if self.path.exists() and any(Path(path).resolve().is_relative_to(self.path) for path in paths):
            raise InputError(f"{output} holds the inputs; choose another folder")
        self._check_is_ours()

    def _contents(self, folder: Path) -> list[tuple[str, str]]:
        files = (file for file in sorted(folder.rglob("*")) if not file.is_dir() and file.name != self._MANIFEST)
        # Ultralytics leaves a cache of the labels beside them.
        return [(str(file.relative_to(folder)), file_digest(str(file))) for file in files if file.suffix != ".cache"]

    def _check_is_ours(self) -> None:
        if not self.path.exists() or (self.path.is_dir() and not any(self.path.iterdir())):
            return
        manifest = self.path / self._MANIFEST
        if not manifest.is_file() or manifest.read_bytes() != self._manifest_of(self.path):
            raise InputError(f"{self.path} {_EDITED}")

    def _manifest_of(self, folder: Path) -> bytes:
        return json.dumps({"checksum": _checksum(self._contents(folder))}).encode()

    def write(self, results: Sequence[Result]) -> None:
        draft = self.path.with_name(f".seewhy-{os.urandom(6).hex()}.draft")
        try:
            with as_storage_error(self.path):
                self._fill(draft, results)
                (draft / self._MANIFEST).write_bytes(self._manifest_of(draft))
                self._check_is_ours()
                if self.path.exists():
                    shutil.rmtree(self.path)
                draft.rename(self.path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _fill(self, folder: Path, results: Sequence[Result]) -> None:
        classes, taken = _class_names(results), set[str]()
        for part in ("images", "labels"):
            (folder / part).mkdir(parents=True)
        for result, name in zip(results, _relative_names(results, self._paths), strict=True):
            stem = os.path.splitext(name)[0].replace("/", "_")[-200:].lstrip(".")
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            ending, data = _portable(result.images[0])
            (folder / "images" / f"{stem}{ending}").write_bytes(data)
            (folder / "labels" / f"{stem}.txt").write_text(_label_lines(result, classes), "ascii")
        names = "".join(f"  {number}: {json.dumps(name)}\n" for number, name in enumerate(classes))
        (folder / "data.yaml").write_text(f"train: images\nval: images\nnames:\n{names}", "ascii")
        (folder / "classes.txt").write_text("".join(f"{name}\n" for name in classes), "utf-8")


def _label_lines(result: Result, classes: list[str]) -> str:
    (width, height), lines = result.details["size"], []
    for found, runs in zip_longest(result.details["objects"], result.masks):
        x0, y0, x1, y1 = found["box"]
        values = _as_one(_edges(runs, found["box"])) if runs else [(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0]
        shares = (value / side for value, side in zip(values, cycle((width, height))))
        lines.append(f"{classes.index(found['name'])} {' '.join(f'{share:.6f}' for share in shares)}\n")
    return "".join(lines)


def _portable(path: str) -> tuple[str, bytes]:
    """Gives a file's ending and bytes, or an upright JPEG's if tools might not read it, or read it turned."""
    data = read_image_file(Path(path), path)
    if ending_of(path) in _READ_BY_ALL and _is_upright(data):
        return ending_of(path), data
    decode(data, path, None).pixels.save(buffer := io.BytesIO(), "JPEG", quality=95)
    return ".jpg", buffer.getvalue()


def _is_upright(data: bytes) -> bool:
    try:
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "BMP", "WEBP")) as image:
            return image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    except (OSError, Image.DecompressionBombError):
        return False


EXPORTS: dict[str, type[Coco] | type[Yolo]] = {"coco": Coco, "yolo": Yolo}
