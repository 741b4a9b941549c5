"""Reference games over a matrix, colours, images or the objects in one image."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seewhy.context import RunContext
from seewhy.core.boxes import Region, iou
from seewhy.core.errors import InputError, NotFoundError
from seewhy.core.odds import softmax
from seewhy.core.result import Result
from seewhy.language import nouns, referring
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.descriptions import caption
from seewhy.language.parsing import parse
from seewhy.media.images import Picture
from seewhy.pragmatics import color_listener, rsa
from seewhy.pragmatics.color_space import to_hex
from seewhy.scene import attributes, objects
from seewhy.tasks import phrases
from seewhy.tasks.describing import everything_in

_NAMES_AN_IMAGE = 3


@dataclass(frozen=True)
class Game:
    utterances: list[str]
    referents: list[str]
    fit: list[list[float]]
    costs: list[float] | None = None


def hear_color(text: str, colors: Sequence[str], result: Result) -> None:
    heard = color_listener.interpret(text, colors)
    if not heard.understood:
        raise NotFoundError(f"none of the words in {text!r} says anything about colour")
    best = int(np.argmax(heard.pragmatic))
    result.answer, result.confidence, result.source = colors[best], heard.pragmatic[best], "program"
    result.details["probabilities"] = {
        color: round(chance, 4) for color, chance in zip(colors, heard.pragmatic, strict=True)
    }


def _color_game(colors: list[str], heard: str | None) -> Game:
    utterances = color_listener.utterances_for(colors, heard)
    return Game(utterances, [to_hex(color) for color in colors], color_listener.fit_matrix(utterances, colors))


def _image_game(context: RunContext, pictures: list[Picture], names: list[str], heard: str | None) -> Game:
    utterances = [heard] if heard else []
    for picture in pictures:
        seen = [region for region in everything_in(context, picture) if region.score > 0.5]
        best_of_kind = {region.name: region for region in reversed(seen)}.values()
        for region in sorted(best_of_kind, key=lambda region: -region.score)[:_NAMES_AN_IMAGE]:
            color = EVERYDAY_WORDS[int(attributes.color_probabilities(context.perception, picture, region).argmax())]
            utterances += [region.name] + [f"{color} {region.name}"] * (region.name != "person")
    utterances = list(dict.fromkeys(utterances))
    if not utterances:
        raise NotFoundError("no object was found to talk about")
    matched = np.array(
        [context.perception.match(picture, picture.box, [caption(text) for text in utterances]) for picture in pictures]
    )
    relative = softmax(matched.T / 2)
    return Game(utterances, names, (relative / relative.max(axis=1, keepdims=True)).tolist())


def _object_game(context: RunContext, picture: Picture, kind: str, heard: str | None, result: Result) -> Game:
    found = objects.objects_of(context.perception, picture, kind).members
    players = sorted((Region(0, region.box, region.name) for region in found), key=lambda region: region.box)
    if len(players) < 2:
        raise NotFoundError(f"a game needs two or more, and {len(players)} {kind} was found")
    result.boxes = [list(player.box) for player in players]
    noun = nouns.singular(kind)
    fits = phrases.all_fits(context.perception, picture, noun, players)
    if heard and heard not in fits:
        outcome = context.execute(context.plan(parse(heard), "locate", 1).program, is_referring=True)
        votes = [
            (outcome.regions[answer][0].box, share)
            for answer, share in outcome.shares.items()
            if outcome.regions[answer]
        ]
        shares = [sum(share for box, share in votes if iou(box, player.box) > 0.5) for player in players]
        fits = {heard: [share / (max(shares) or 1) for share in shares]} | fits
    return Game(
        list(fits),
        [f"{noun} {place}" for place in range(1, len(players) + 1)],
        list(fits.values()),
        referring.word_costs(list(fits)),
    )


def _place(name: str, names: list[str], what: str) -> int:
    folded = [each.casefold() for each in names]
    if name.strip().casefold() in folded:
        return folded.index(name.strip().casefold())
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise InputError(f"there is no {what} {name!r}; give one of {', '.join(names)}, or its place from 1")


def _tables(game: Game, options: dict[str, Any], role: str) -> tuple[Any, Any]:
    agent = rsa.speaker if role == "speaker" else rsa.listener
    depth = options.get("depth", 1 if role == "speaker" else 2)
    common = {
        "prior": options.get("prior"),
        "costs": options.get("costs") or game.costs,
        "rationality": options.get("rationality", 1.0),
    }
    return agent(game.fit, 0, **common), agent(game.fit, depth, **common)


def play(context: RunContext, result: Result) -> None:
    options, pictures = context.request.options, context.pictures
    heard, meant = options.get("hear"), options.get("say")
    role = "speaker" if meant else "listener"
    try:
        if "matrix" in options:
            game = Game(**options["matrix"])
        elif "colors" in options:
            game = _color_game(options["colors"], heard)
        elif options.get("among") and len(pictures) == 1:
            game = _object_game(context, pictures[0], options["among"], heard, result)
        elif len(pictures) > 1:
            game = _image_game(context, pictures, context.request.images, heard)
        else:
            raise InputError("a game needs two or more images, or one image and --among NOUN")
        literal, pragmatic = _tables(game, options, role)
    except ValueError as error:
        raise InputError(str(error)) from None
    rows, columns = (game.referents, game.utterances) if meant else (game.utterances, game.referents)
    result.details |= {
        "role": role,
        "rows": rows,
        "columns": columns,
        "literal": literal,
        "pragmatic": pragmatic,
        "calibrated": False,
    }
    result.source = "program"
    if not (heard or meant):
        result.answer = ", ".join(
            f"{row}: {columns[int(np.argmax(chances))]}"
            for row, chances in zip(rows, pragmatic, strict=True)
            if any(chances)
        )
        return
    chances = pragmatic[_place(meant or heard or "", rows, "referent" if meant else "utterance")]
    if not any(chances):
        raise NotFoundError(f"nothing fits {meant or heard!r}")
    result.answer, result.confidence = columns[int(np.argmax(chances))], max(chances)
