"""Known-answer checks, which a default model must pass before it is chosen."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
from PIL.Image import Image

from seewhy.media.images import open_picture
from seewhy.perception.protocols import DepthEstimator, Detector, Finder, Matcher, View, VisionLanguageModel


def _sample(name: str) -> Image:
    return open_picture(str(files("seewhy.sample_images") / name)).pixels


def _detects_the_cup(detector: Detector) -> bool:
    return any(detector.labels[int(row[5])] == "cup" and row[4] > 0.3 for row in detector.detect(_sample("coffee.jpg")))


def _finds_the_spoon(finder: Finder) -> bool:
    rows = finder.find(finder.encode(_sample("coffee.jpg")), "spoon")
    return bool(len(rows)) and bool(rows[0, 0] > 0.4)


def _matches_the_cat(matcher: Matcher) -> bool:
    cat = matcher.embed_image(_sample("cat.jpg"))
    return bool(cat @ matcher.embed_text("a photo of a cat") > cat @ matcher.embed_text("a photo of a cup") + 2)


def _puts_the_astronaut_in_front(estimator: DepthEstimator) -> bool:
    depths = estimator.estimate(_sample("astronaut.jpg"))
    height, width = depths.shape
    return bool(
        np.median(depths[height // 2 :, width // 5 : width // 2]) < np.median(depths[: height // 3, 2 * width // 3 :])
    )


def _names_the_cat(vlm: VisionLanguageModel) -> bool:
    reply = vlm.reply([View(("check",), lambda: _sample("cat.jpg"))], "What animal is this? Answer briefly.", (), False)
    return "cat" in reply.text.lower()


KNOWN_ANSWERS: dict[str, Callable[[Any], bool]] = {
    "planner": lambda planner: 'count("dogs")' in planner.plan("How many dogs are there?", "ask", 1).program,
    "detector": _detects_the_cup,
    "finder": _finds_the_spoon,
    "matcher": _matches_the_cat,
    "depth": _puts_the_astronaut_in_front,
    "vlm": _names_the_cat,
    "text": lambda reader: any("STOP" in line["text"] for line in reader.read(_sample("signs.png"))),
    "llm": lambda llm: "Paris" in llm.complete([{"role": "user", "content": "What is the capital of France?"}], 20),
}
