"""How well words describe a region: colours, properties and narrower nouns."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, Region, area, iou
from seewhy.core.errors import ModelError
from seewhy.core.odds import logit, predict, sigmoid, softmax
from seewhy.core.poses import normalised
from seewhy.language import nouns
from seewhy.language.colors import EVERYDAY_WORDS, colors_in, in_every_color, is_color
from seewhy.language.descriptions import (
    OPPOSITE_OF,
    PEOPLE,
    caption,
    fit_to_people,
    is_kind_of_person,
    photo_of,
    question_about,
)
from seewhy.language.phrasing import with_article
from seewhy.media.images import Picture
from seewhy.pragmatics.color_names import everyday_probabilities
from seewhy.scene import asking, bodies, themes
from seewhy.scene.drawings import drawn_shapes
from seewhy.scene.perception import Perception

_FEWEST_PIXELS_TO_ASK = 32 * 32


def _pixel_colors(picture: Picture, box: Box) -> Array:
    pixels = np.asarray(picture.crop(box).resize((20, 20), 0))
    # An object fills the middle of its box more surely than the corners.
    towards_centre = np.exp(-(np.linspace(-1.5, 1.5, 20) ** 2))
    return np.average(everyday_probabilities(pixels), axis=(0, 1), weights=np.outer(towards_centre, towards_centre))


def color_evidence(perception: Perception, picture: Picture, region: Region) -> tuple[Array, Array]:
    """For each everyday word, the matcher's log-odds and the log of its share of the pixels."""
    matched = perception.match(picture, region.box, [caption(region.name, word) for word in EVERYDAY_WORDS])
    return matched, np.log(_pixel_colors(picture, region.box) + 0.02)


def color_probabilities(perception: Perception, picture: Picture, region: Region) -> Array:
    for shape in drawn_shapes(perception, picture):
        if iou(shape.box, region.box) > 0.8:
            return softmax(3 * np.log(everyday_probabilities(np.array([shape.color]))[0] + 1e-6))
    return _color_mix(*color_evidence(perception, picture, region))


def _color_mix(matched: Array, counted: Array) -> Array:
    weights = fitted.load_json("matcher")["color"]
    return softmax(weights["matcher"] * matched + weights["pixels"] * counted)


def _leads(probabilities: Array, places: list[int]) -> float:
    """The chance that these colours are the main ones, from how far the weakest leads the rest."""
    rest = np.delete(probabilities, places).max(initial=1e-6)
    return sigmoid(
        1.5 * float(np.log((probabilities[places].min() + 1e-6) / (rest + 1e-6))) + 0.4 + 1.5 * (len(places) - 1)
    )


def description_evidence(
    perception: Perception, picture: Picture, region: Region, description: str
) -> dict[str, float]:
    described, plain = perception.match(picture, region.box, [caption(region.name, description), caption(region.name)])
    return {"contrast": float(described - plain), "own": float(described)}


def fits(perception: Perception, picture: Picture, region: Region, description: str) -> float:
    """The chance that the object in the region fits the description."""
    if themes.is_theme(picture, region, description):
        return themes.chance_of_theme(perception, picture, description)
    description = nouns.cleaned(description)
    if is_color(description):
        return _leads(color_probabilities(perception, picture, region), colors_in(description))
    if shape := next((shape for shape in drawn_shapes(perception, picture) if iou(shape.box, region.box) > 0.8), None):
        known = shape.fits(description)
        if known is not None:
            return known
    if is_kind_of_person(region.name, description):
        return is_kind_of(perception, picture, region, "person", description)
    if (by_pose := bodies.chance_of(perception, picture, region, description)) is not None:
        return by_pose
    matched = matched_chance(perception, picture, region, description)
    return _with_second_opinion(perception, picture, region, question_about(region.name, description), matched)


def matched_chance(perception: Perception, picture: Picture, region: Region, description: str) -> float:
    """Gives the matcher's own chance that a description fits."""
    if len(places := colors_in(description)) == 1:
        # "In a blue shirt" is best told from the same words with the other colours.
        variants = [caption(region.name, variant) for variant in in_every_color(description)]
        pixels = np.log(_pixel_colors(picture, region.box) + 0.02)
        return _leads(_color_mix(perception.match(picture, region.box, variants), pixels), places)
    if description in OPPOSITE_OF:
        return float(option_probabilities(perception, picture, region, [description, OPPOSITE_OF[description]])[0])
    evidence = description_evidence(perception, picture, region, description)
    return predict(fitted.load_json("matcher")["description"], evidence)


def opinions(
    perception: Perception, picture: Picture, region: Region, question: str, matched: float
) -> dict[str, float]:
    answered = asking.chance_of_yes(perception, picture, region.box, question, at_a_glance=region.box != picture.box)
    return {"matcher": logit(matched, 0.01), "answerer": logit(answered, 0.002)}


def _with_second_opinion(
    perception: Perception, picture: Picture, region: Region, question: str, matched: float
) -> float:
    """Weighs the matcher's chance with the answerer's reply, which tells far better what someone wears or does."""
    if _is_large_enough_to_ask(region):
        with suppress(ModelError):
            evidence = opinions(perception, picture, region, question, matched)
            return predict(fitted.load_json("matcher")["second_opinion"], evidence)
    return matched


def _is_large_enough_to_ask(region: Region) -> bool:
    return area(region.box) >= _FEWEST_PIXELS_TO_ASK


def people_evidence(perception: Perception, picture: Picture, region: Region) -> tuple[Array, Array]:
    """Gives the matcher's and the answerer's log-odds for each of `PEOPLE`."""
    answered = np.full(len(PEOPLE), 1e-9)
    if _is_large_enough_to_ask(region):
        with suppress(ModelError):
            answered += asking.chances_of(perception, picture, region.box, "Who is this?", PEOPLE, at_a_glance=True)
    return perception.match(picture, region.box, [caption(kind) for kind in PEOPLE]), np.log(answered)


def is_kind_of(perception: Perception, picture: Picture, region: Region, label: str, narrower: str) -> float:
    """Gives the chance that something detected as `label` is also the narrower noun."""
    if fit_of_each := fit_to_people(narrower):
        matched, answered = people_evidence(perception, picture, region)
        weights = fitted.load_json("matcher")["people"]
        return float(softmax(weights["matcher"] * matched + weights["answerer"] * answered) @ fit_of_each)
    narrow, wide = perception.match(picture, region.box, [caption(narrower), caption(label)])
    question = f"Is this {with_article(narrower)}?"
    return _with_second_opinion(perception, picture, region, question, sigmoid(float(narrow - wide) + 1))


def option_probabilities(
    perception: Perception, picture: Picture, region: Region, options: Sequence[str], prefix: str = ""
) -> Array:
    options = [option.lower() for option in options]
    if not prefix and all(map(is_color, options)):
        colors = color_probabilities(perception, picture, region)
        return softmax(np.log([colors[colors_in(option)].mean() + 1e-9 for option in options]))
    if not prefix and all(bodies.claim_about(region, option) for option in options):
        by_pose = [bodies.chance_of(perception, picture, region, option) for option in options]
        if None not in by_pose:
            return normalised(np.array(by_pose))
    texts = [
        f"{prefix} {option}" if prefix else caption(region.name, option) if region.name else photo_of(option)
        for option in options
    ]
    return softmax(perception.match(picture, region.box, texts))


def mean_match(perception: Perception, picture: Picture, region: Region, texts: Sequence[str]) -> float:
    return float(perception.match(picture, region.box, [photo_of(text) for text in texts]).mean())
