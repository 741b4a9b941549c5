"""Known-answer checks, which a default model must pass before it is chosen."""

from importlib.resources import files

import numpy as np
from PIL.Image import Image

from seewhy.core.boxes import in_pixels
from seewhy.media.images import open_picture
from seewhy.models.roles import (
    Answerer,
    DepthEstimator,
    Detector,
    Finder,
    LanguageModel,
    Matcher,
    PoseEstimator,
    Segmenter,
    TextReader,
    View,
    VisionLanguageModel,
)

_ASTRONAUT = (0.04, 0.03, 0.72, 1.0)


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


def outlines_the_astronaut(segmenter: Segmenter) -> bool:
    mask = segmenter.mask_in(segmenter.encode_for_masks(_sample("astronaut.jpg")), _ASTRONAUT) > 0
    height, width = mask.shape
    return bool(mask[height * 2 // 3, width // 3] and not mask[height // 5, width // 5])


def finds_the_astronauts_face(estimator: PoseEstimator) -> bool:
    image = _sample("astronaut.jpg")
    pose = estimator.pose_in(image, in_pixels(_ASTRONAUT, (0, 0, *image.size)))
    is_on_her_nose = abs(pose.point("nose") / image.width - (0.44 + 0.25j)) < 0.06
    return is_on_her_nose and pose.point("left_shoulder").real > pose.point("right_shoulder").real


def names_the_cat(vlm: VisionLanguageModel) -> bool:
    reply = vlm.reply([View(("check",), lambda: _sample("cat.jpg"))], "What animal is this? Answer briefly.", (), False)
    return "cat" in reply.text.lower()


def answers_about_the_cat(answerer: Answerer) -> bool:
    return answerer.guesses(answerer.encode(_sample("cat.jpg")), "What animal is this?")[0][0] == "cat"


def reads_the_sign(reader: TextReader) -> bool:
    return any("STOP" in line["text"] for line in reader.read(_sample("signs.png")))


def knows_the_capital(llm: LanguageModel) -> bool:
    return "Paris" in llm.complete([{"role": "user", "content": "What is the capital of France?"}], 20)
