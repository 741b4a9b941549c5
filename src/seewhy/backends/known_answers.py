"""Known-answer checks, which a default model must pass before it is chosen."""

from importlib.resources import files

import numpy as np
from PIL.Image import Image

from seewhy.media.images import open_picture
from seewhy.models.roles import (
    Answerer,
    DepthEstimator,
    Detector,
    Finder,
    LanguageModel,
    Matcher,
    TextReader,
    View,
    VisionLanguageModel,
)


def _sample(name: str) -> Image:
    return open_picture(str(files("seewhy.sample_images") / name)).pixels


def detects_the_cup(detector: Detector) -> bool:
    found = detector.detect(_sample("coffee.jpg"))
    return "cup" in [detector.labels[label] for label in found.label_ids[found.scores > 0.3]]


def finds_the_spoon(finder: Finder) -> bool:
    found = finder.find(finder.encode(_sample("coffee.jpg")), "spoon")
    return bool(len(found)) and bool(found.shares_xyxy[0, 0] > 0.4)


def matches_the_cat(matcher: Matcher) -> bool:
    cat = matcher.embed_image(_sample("cat.jpg"))
    return bool(cat @ matcher.embed_text("a photo of a cat") > cat @ matcher.embed_text("a photo of a cup") + 2)


def puts_the_astronaut_in_front(estimator: DepthEstimator) -> bool:
    depths = estimator.estimate(_sample("astronaut.jpg"))
    height, width = depths.shape
    return bool(
        np.median(depths[height // 2 :, width // 5 : width // 2]) < np.median(depths[: height // 3, 2 * width // 3 :])
    )


def names_the_cat(vlm: VisionLanguageModel) -> bool:
    reply = vlm.reply([View(("check",), lambda: _sample("cat.jpg"))], "What animal is this? Answer briefly.", (), False)
    return "cat" in reply.text.lower()


def answers_about_the_cat(answerer: Answerer) -> bool:
    return answerer.guesses(answerer.encode(_sample("cat.jpg")), "What animal is this?")[0][0] == "cat"


def reads_the_sign(reader: TextReader) -> bool:
    return any("STOP" in line["text"] for line in reader.read(_sample("signs.png")))


def knows_the_capital(llm: LanguageModel) -> bool:
    return "Paris" in llm.complete([{"role": "user", "content": "What is the capital of France?"}], 20)
