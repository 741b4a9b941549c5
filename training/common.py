"""What the fitting scripts share: COCO's boxes, labels and writing a fitted file."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from seewhy import fitted
from seewhy.batch.questions import Row, read_questions
from seewhy.media.labels import Labelled, coco_boxes
from seewhy.scene.fitting import fit_logistic as fit_logistic

LABELS = Path(__file__).parents[1] / "benchmarks/labels"


def coco_photos(data: Path, part: str) -> Labelled:
    coco = json.loads((data / "photos/coco.json").read_text("utf-8"))
    boxes = coco_boxes(coco)
    names = (image["file_name"] for image in coco["images"] if image["part"] == part)
    return {data / "photos" / name: boxes[name] for name in names}


def save(name: str, value: Any, indent: int | None = 1) -> None:
    (fitted.FOLDER / f"{name}.json").write_text(json.dumps(value, indent=indent) + "\n", "utf-8")
    fitted.load_json.cache_clear()


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def labelled_rows(data: Path, name: str) -> list[Row]:
    """Reads a file of `benchmarks/labels`, whose images are among the data's photos."""
    return [replace(row, folder=str(data / "photos")) for row in read_questions(LABELS / f"{name}.jsonl")]
