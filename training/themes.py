"""Fit how well a whole picture fits a theme or has a quality: python -m training.themes DATA."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from seewhy import Engine
from seewhy.core.arrays import Array
from seewhy.core.odds import predict
from seewhy.language.themes import theme_caption
from seewhy.media.images import open_picture
from seewhy.scene import themes
from seewhy.scene.perception import Perception
from training.common import fit_logistic, save

THEMES = {
    "a beach": "beach", "a kitchen": "kitchen", "a bathroom": "bathroom|toilet", "a bedroom": "bed",
    "a living room": "living room|couch", "a street": "street|road|sidewalk", "snow": "snow|ski",
    "a field": "field|grass", "a park": "park\\b", "a restaurant": "restaurant", "an office": "office|desk",
    "food": "food|pizza|cake|sandwich|meal|do(?:ugh)?nut|broccoli|salad|hot ?dog|fruit", "tennis": "tennis",
    "a baseball game": "baseball", "skiing": "ski\\b|skis|skiing|skier", "surfing": "surf", "skateboarding": "skate",
    "soccer": "soccer", "an airport": "airport|runway", "a train station": "station|platform", "a market": "market",
    "the sea": "ocean|sea\\b|wave|beach", "mountains": "mountain", "a city": "city|street", "a farm": "farm|cow|sheep",
    "wildlife": "zebra|giraffe|elephant|(?<!teddy )bear", "flowers": "flower", "a crowd": "crowd|group of people",
}  # fmt: skip
"""Each with the words that show it in a caption. Two captions make it true of a photo, and none false."""
_SPOILED: dict[str, Callable[[Image.Image, int], Image.Image]] = {
    "blurry": lambda image, number: image.filter(ImageFilter.GaussianBlur((2.5, 4, 7)[number % 3])),
    "monochrome": lambda image, _: image.convert("L").convert("RGB"),
    "dark": lambda image, number: ImageEnhance.Brightness(image).enhance((0.12, 0.2, 0.3)[number % 3]),
}
_SPOILED_PHOTOS = 30
_TRUE_THEME_WEIGHT, _TRUE_QUALITY_WEIGHT, _FALSE_CAPTION_WEIGHT = 4.0, 2.0, 0.1
"""Captions leave true themes unsaid, some photos have a quality already, and a caption is false of all others."""


def captions_of(data: Path, part: str) -> dict[Path, list[str]]:
    coco = json.loads((data / "photos/coco.json").read_text("utf-8"))
    paths = {image["id"]: data / "photos" / image["file_name"] for image in coco["images"] if image["part"] == part}
    captions = defaultdict(list)
    for entry in coco["captions"]:
        if entry["image_id"] in paths:
            captions[paths[entry["image_id"]]].append(entry["caption"].strip())
    return captions


def truth_of(theme: str, captions: list[str]) -> bool | None:
    mentions = sum(bool(re.search(rf"\b(?:{THEMES[theme]})", caption.lower())) for caption in captions)
    return None if mentions == 1 else mentions > 1


def _evidence(perception: Perception, words: str, embeddings: Array) -> Iterator[dict[str, float]]:
    own = embeddings @ perception.text_embedding(theme_caption(words))
    for one, usual in zip(own.tolist(), (embeddings @ themes.usual_subject(perception)).tolist(), strict=True):
        yield {"own": one, "usual": usual, "length": themes.length_of(words)}


def fit_themes(perception: Perception, captions: list[list[str]], embeddings: Array) -> dict[str, float]:
    examples = [
        (evidence, truth, _TRUE_THEME_WEIGHT if truth else 1.0)
        for theme in THEMES
        for evidence, own in zip(_evidence(perception, theme, embeddings), captions, strict=True)
        if (truth := truth_of(theme, own)) is not None
    ]
    of_themes = list(examples)
    for number, (caption, *_) in enumerate(captions):
        for other, evidence in enumerate(_evidence(perception, caption, embeddings)):
            examples.append((evidence, other == number, 1.0 if other == number else _FALSE_CAPTION_WEIGHT))
    rows, labels, weights = zip(*examples, strict=True)
    fit = fit_logistic(rows, labels, weights=weights)
    _report("themes", [(predict(fit, evidence) >= 0.5, truth) for evidence, truth, _ in of_themes])
    return fit


def fit_quality(perception: Perception, name: str, paths: list[Path], embeddings: Array) -> dict[str, float]:
    """Takes the photos to lack the quality, and gives it to copies of some."""
    copies = (
        replace(picture, pixels=_SPOILED[name](picture.pixels, number))
        for number, picture in enumerate(map(open_picture, paths[:_SPOILED_PHOTOS]))
    )
    spoiled = list(themes.embed_all(perception, copies).values())
    rows = [{"lead": lead} for lead in (np.vstack([spoiled, embeddings]) @ themes.lead_of(perception, name)).tolist()]
    labels = [True] * len(spoiled) + [False] * len(embeddings)
    fit = fit_logistic(rows, labels, weights=[_TRUE_QUALITY_WEIGHT if label else 1.0 for label in labels])
    _report(name, [(predict(fit, row) >= 0.5, label) for row, label in zip(rows, labels, strict=True)])
    return fit


def _report(name: str, judged: list[tuple[bool, bool]]) -> None:
    said, truth = np.array(judged).T
    print(f"{name}: precision {truth[said].mean():.0%}, recall {said[truth].mean():.0%} of {truth.sum()}")


def main(data: Path) -> None:
    captions = captions_of(data, "tune")
    with Engine() as engine:
        perception = engine.perception()
        embeddings = np.array(list(themes.embed_all(perception, map(open_picture, captions)).values()))
        weights = {name: fit_quality(perception, name, list(captions), embeddings) for name in _SPOILED}
        save("themes", weights | {"theme": fit_themes(perception, list(captions.values()), embeddings)})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
