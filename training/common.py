"""What the fitting scripts share: COCO's boxes, logistic regression and writing a fitted file."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from seewhy import fitted
from seewhy.batch.questions import Row, read_questions

LABELS = Path(__file__).parents[1] / "benchmarks/labels"


@dataclass(frozen=True)
class CocoObject:
    name: str
    box: tuple[float, float, float, float]
    is_crowd: bool


def coco_photos(data: Path, part: str) -> dict[Path, list[CocoObject]]:
    coco = json.loads((data / "photos/coco.json").read_text("utf-8"))
    names = {category["id"]: category["name"] for category in coco["categories"]}
    objects = defaultdict(list)
    for annotation in coco["annotations"]:
        x, y, width, height = annotation["bbox"]
        objects[annotation["image_id"]].append(
            CocoObject(names[annotation["category_id"]], (x, y, x + width, y + height), annotation["iscrowd"])
        )
    return {
        data / "photos" / image["file_name"]: objects[image["id"]] for image in coco["images"] if image["part"] == part
    }


def fit_logistic(
    rows: Sequence[Mapping[str, float]], labels: Sequence[bool], strength: float = 1.0, weights: Any = None
) -> dict[str, float]:
    """Weights for `seewhy.core.odds.predict`."""
    names = sorted({name for row in rows for name in row})
    matrix = np.array([[row.get(name, 0.0) for name in names] for row in rows])
    model = LogisticRegression(C=1 / strength, max_iter=5000).fit(matrix, labels, sample_weight=weights)
    return {"bias": round(float(model.intercept_[0]), 4)} | dict(
        zip(names, model.coef_[0].round(4).tolist(), strict=True)
    )


def save(name: str, value: Any, indent: int | None = 1) -> None:
    (fitted.FOLDER / f"{name}.json").write_text(json.dumps(value, indent=indent) + "\n", "utf-8")
    fitted.load_json.cache_clear()


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def labelled_rows(data: Path, name: str) -> list[Row]:
    """Reads a file of `benchmarks/labels`, whose images are among the data's photos."""
    return [replace(row, folder=str(data / "photos")) for row in read_questions(LABELS / f"{name}.jsonl")]
