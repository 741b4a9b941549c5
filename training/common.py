"""What the fitting scripts share: COCO's boxes, logistic regression and writing a fitted file."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from seewhy import fitted
from seewhy.core.odds import choice_probabilities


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


def fit_choice(
    cases: Sequence[Mapping[str, Mapping[str, float]]], chosen: Sequence[str], importance: Sequence[float]
) -> dict[str, float]:
    """Weights for `seewhy.core.odds.choice_probabilities`."""
    names = sorted(cases[0][chosen[0]])

    def loss(values: np.ndarray) -> float:
        weights = dict(zip(names, values, strict=True))
        likelihoods = [choice_probabilities(weights, case)[right] for case, right in zip(cases, chosen, strict=True)]
        return float(0.3 * values @ values - len(cases) * np.average(np.log(likelihoods), weights=importance))

    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(4).tolist(), strict=True))


def save(name: str, value: Any, indent: int | None = 1) -> None:
    (fitted.FOLDER / f"{name}.json").write_text(json.dumps(value, indent=indent) + "\n", "utf-8")
    fitted.load_json.cache_clear()
