"""Words for the generator: nouns mined from public questions, and conditions written here."""

import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import inflect

from seewhy.language.wording import normalise

ENGLISH = inflect.engine()


def options(text: str) -> list[str]:
    return [" ".join(option.split()) for option in text.split(",")]


COLORS = options(
    "red, blue, green, yellow, black, white, brown, orange, pink, purple, gray, grey, silver, gold, tan, beige"
)
ADJECTIVES = options("""small, large, big, little, tall, short, long, round, wooden, metal, plastic, open,
    closed, empty, full, old, young, striped, spotted, parked, broken, wet, dirty, clean, ripe, sliced, folded,
    lit, shiny, dark, bright, square, rectangular, adult, baby, male, female, furry, rusty, sleeping, flying,
    standing, seated, smiling, moving, black and white, red and white, light blue, dark green, tiny, huge,
    modern, cooked, bald, blond, stuffed, leather""")
CONDITIONS = options("""wearing hats, wearing glasses, wearing a helmet, wearing sunglasses, wearing a {colour} shirt,
    wearing {colour}, wearing {colour} jackets, wearing {nouns}, holding {a_noun}, holding {nouns}, carrying {a_noun},
    riding {a_noun}, eating {a_noun}, using {a_noun}, pulling {a_noun}, looking at the camera, looking at the {noun},
    playing with {a_noun}, covered in snow, made of wood, made of metal, made of glass, filled with water, sitting,
    standing, walking, running, sleeping, smiling, lying down, sitting down, eating, flying, grazing, turned on,
    in the water, on the street, in the sky, on the ground, in the air, on the grass, in a {colour} shirt, in {colour},
    drinking, jumping, talking on the phone, painted {colour}, dressed in {colour}, upside down, in motion""")
ACTS = options("""wear hats, wear glasses, wear a helmet, wear a {colour} shirt, wear {colour}, wear {nouns},
    wear {a_noun}, hold {a_noun}, hold {nouns}, carry {a_noun}, carry {nouns}, ride {a_noun}, ride {nouns},
    eat {a_noun}, use {a_noun}, pull {a_noun}, have {a_noun}, have {nouns}, have {colour} hair, have a beard,
    look at the camera, play with {a_noun}, sit down, stand up, lie down, smile, sleep, fly, graze""")
WITH_CONDITIONS = options("""with a beard, with stripes, with {colour} hair, with {a_noun}, with {nouns}, with a
    {colour} {noun}, with glasses, with long hair, with writing on it, with sprinkles, with a hat on""")
OPPOSITES = [
    pair.split("/")
    for pair in options("""open/closed, full/empty, on/off, old/new, young/old, large/small, big/small,
    tall/short, long/short, wet/dry, clean/dirty, sitting/standing, male/female, awake/asleep, round/square, happy/sad,
    wooden/metallic, cooked/raw, moving/parked, dark/light, thick/thin, real/fake, walking/running, wide/narrow""")
]
SIGN_WORDS = options("""stop, exit, open, closed, no parking, sale, welcome, one way, main street, police,
    coffee, 25, 42, hotel, do not enter, happy birthday, taxi, danger, free wifi, slow, 7th ave, pizza, thank
    you, yield, bus stop, 100, what a day, how to cook, no entry, left lane, two for one, this or that, who
    cares, we are open, keep right, not in service, all you can eat""")
RELATIONS = {
    "left of": options(
        "to the left of, to the left of, left of, on the left of, on the left side of, at the left side of"
    ),
    "right of": options(
        "to the right of, to the right of, right of, on the right of, on the right side of, at the right side of"
    ),
    "above": options("above, above, over, higher than, higher up than"),
    "below": options("below, below, under, beneath, underneath, lower than"),
    "in front of": options("in front of, in front of, ahead of"),
    "behind": options("behind, behind, at the back of, in back of"),
    "on": options("on, on, on top of, atop"),
    "inside": options("in, inside, inside of, within"),
    "touching": options("touching, touching, against, attached to, in contact with"),
    "near": options("near, next to, next to, beside, by, close to, alongside, adjacent to"),
    "far from": options("far from, far away from, away from"),
}
COMPARISONS = {
    "closer than": options(
        "closer, nearer, closer to the camera, nearer to the camera, closer to us, closer to the viewer"
    ),
    "farther than": options(
        "farther, further, farther away, further away, further from the camera, more distant, further back"
    ),
    "larger than": options("larger, bigger"),
    "smaller than": options("smaller"),
    "taller than": options("taller"),
    "shorter than": options("shorter"),
    "left of": options("further left, farther to the left, more to the left"),
    "right of": options("further right, farther to the right, more to the right"),
    "above": options("higher, higher up"),
    "below": options("lower, lower down"),
}
# For each order: words before the noun, then words after it.
ORDERS = {
    "leftmost": (
        "leftmost, left, far left, left most, left-most",
        "on the left, on the far left, on left, furthest to the left, to the left, "
        "at the left, farthest left, on the left side",
    ),
    "rightmost": (
        "rightmost, right, far right, right most, right-most",
        "on the right, on the far right, on right, furthest to the right, to the right, "
        "at the right, farthest right, on the right side",
    ),
    "topmost": ("top, topmost, highest, upper, uppermost", "at the top, on top, highest up"),
    "bottommost": ("bottom, lowest, lower, bottommost", "at the bottom, on the bottom, lowest down"),
    "largest": (
        "largest, biggest, bigger, larger",
        "that is largest, that looks biggest, that takes up the most space",
    ),
    "smallest": ("smallest, smaller, tiniest, littlest", "that is smallest"),
    "tallest": ("tallest, taller", "that is tallest"),
    "shortest": ("shortest, shorter", "that is shortest"),
    "nearest": (
        "nearest, closest, front, closer",
        "in front, closest to the camera, nearest to us, in the foreground, closest to us",
    ),
    "farthest": (
        "farthest, furthest, back, most distant",
        "in the back, in the background, furthest from the camera, farthest away",
    ),
    "middle": ("middle, center, central", "in the middle, in the center, in middle"),
}
SIDES = {
    "left": options(
        "on the left, on the left side, in the left half, on the left side of the image, on the left of the picture"
    ),
    "right": options(
        "on the right, on the right side, in the right half, on the right side of the photo, on the right of the image"
    ),
    "top": options("at the top, in the top part, in the upper half, at the top of the image"),
    "bottom": options("at the bottom, in the bottom part, in the lower half, at the bottom of the picture"),
    "middle": options("in the middle, in the center, in the middle of the image, in the centre of the photo"),
}
COMMON_NOUNS = options("""person, man, woman, child, kid, boy, girl, bicycle, car, motorcycle, airplane, bus,
    train, truck, boat, traffic light, fire hydrant, stop sign, parking meter, bench, bird, cat, dog, horse,
    sheep, cow, elephant, bear, zebra, giraffe, backpack, umbrella, handbag, tie, suitcase, frisbee, snowboard,
    sports ball, kite, baseball bat, baseball glove, skateboard, surfboard, tennis racket, bottle, wine glass,
    cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange, carrot, hot dog, pizza, donut, cake, chair,
    couch, potted plant, bed, dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, microwave,
    oven, toaster, sink, refrigerator, book, clock, vase, teddy bear, hair drier, toothbrush, animal, vehicle,
    muffin, window, table, circle, triangle, square, shape, person, person, person, coin, guy, lady""")
_NOT_NOUNS = set(ADJECTIVES + COLORS) | set(
    options("""different, types, kinds, of, the, pairs, colors, total, more, these, he, she, they, it, this,
        scene, pieces, sets, and, in, on, are, other, visible, many, real, place, image, picture, photo, left,
        right, times, years, stories, levels, layers, rows, side, top, bottom, a, is, with, whole, can, you,
        inside, outside, front, back, middle, center, color, closest, nearest, largest, biggest, smallest,
        tallest, first, second, third, last, one, two, three, far, foreground, background, number, couple, pair,
        or, to, at, that, not, no, most, same, camera, room, frame, view, word, appear, spot, glass, bluish,
        upper, lower, left, blond""")
)


@dataclass(frozen=True)
class Noun:
    singular: str
    plural: str


def is_held_out(noun: str) -> bool:
    """A fixed tenth of the mined nouns never reaches training."""
    return noun not in COMMON_NOUNS and zlib.crc32(noun.encode()) % 10 == 0


def read_questions(data: Path, name: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (data / "questions" / f"{name}.jsonl").read_text("utf-8").splitlines()]


def is_plain_noun(phrase: str) -> bool:
    return not set(phrase.split()) & _NOT_NOUNS and not re.search(r"ed\b|ing \w|[^a-z ]", phrase)


def inflected(singular: str) -> Noun:
    return Noun(singular, "people" if singular == "person" else ENGLISH.plural_noun(singular))


def mine_nouns(data: Path) -> list[Noun]:
    found: set[str] = set()
    for row in read_questions(data, "gqa_programs"):
        found.update(re.findall(r"(?:select|relate): ([a-z ]+?) ?[,(]", row["semanticStr"]))
    for source in ("tallyqa", "vqav2", "okvqa", "nlvr2", "refcocog"):
        for row in read_questions(data, source):
            text = normalise(row["text"])
            found.update(re.findall(r"how many (\w+(?: \w+)?) (?:are|can|do)\b", text))
            found.update(
                re.findall(
                    r"(?:(?:color|kind|type) (?:is the|are the|of)|is there an?) (\w+(?: \w+)?)(?:$| is| in| on)", text
                )
            )
            found.update(re.findall(r"\b(?:on|in|of|near|behind|with|to) (?:an?|the) (\w{3,})$", text))
    singulars = {
        name if name.endswith(("ss", "us")) else ENGLISH.singular_noun(name) or name
        for name in found
        if is_plain_noun(name)
    }
    return [inflected(str(name)) for name in sorted(singulars) if is_plain_noun(str(name))]
