"""describe, classify, color and game."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from .arguments import is_colour, numbers
from .carrying import request_with
from .folders import answer_each
from .options import Box, Json, Save, with_settings
from .output import answer

Hear = Annotated[str | None, typer.Option(metavar="WORDS", help="Be the listener: which one do these words mean?")]


@with_settings()
def describe(
    image: str,
    settings: Settings,
    box: Box = None,
    everything: Annotated[bool, typer.Option("--all", help="Give a phrase for every object.")] = False,
    purpose: Annotated[
        Literal["alt", "caption"], typer.Option(help="Text that replaces the image, or goes beside it.")
    ] = "alt",
    context: Annotated[str, typer.Option(metavar="TEXT", help="The surrounding article.")] = "",
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Describe an image for a purpose, or give the phrase that picks out one object.

    Example: seewhy describe desk.jpg --box 170,20,410,300
    """
    if box and everything:
        raise InputError("give --box or --all, not both")
    options = {"box": numbers(box, "--box", 4), "purpose": purpose, "context": context}
    request = request_with([image], task="describe" if box or everything else "caption", options=options)
    answer(settings, request, as_json=as_json, save=save)


@with_settings("device", "cache", "worker")
def classify(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Images, and folders to walk.")],
    labels: Annotated[str, typer.Option(metavar="A,B,C", help="The classes to choose among.")],
    settings: Settings,
    as_json: Json = False,
) -> None:
    """Choose the label that fits each image best, with probabilities.

    Example: seewhy classify pet.jpg --labels cat,dog,rabbit
    """
    fields: dict[str, Any] = {"task": "classify", "options": {"labels": labels.split(",")}}
    if len(images) > 1 or os.path.isdir(images[0]):
        answer_each(settings, images, "", as_json=as_json, **fields)
    request = request_with(images, **fields)
    answer(settings, request, as_json=as_json)


@with_settings("worker")
def color(
    subject: Annotated[str, typer.Argument(metavar="COLOR|IMAGE", help="A hex colour, or an image.")],
    settings: Settings,
    box: Box = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="COLORS", help="Name what sets it apart from these.")
    ] = None,
    hear: Hear = None,
    as_json: Json = False,
) -> None:
    """Name a colour, an image or a region.

    Example: seewhy color "#1e90ff" --against "#000080,#40e0d0"
    """
    images = [] if is_colour(subject) else [subject]
    if images and subject.isalnum() and not os.path.exists(subject):
        raise InputError(f"{subject} is neither a file nor a hex colour, such as '#1e90ff'")
    if box and not images:
        raise InputError("--box is a region of an image, so it cannot go with a hex colour")
    others = [colour for group in against or [] for colour in group.replace(",", " ").split()]
    options = {"color": subject, "box": numbers(box, "--box", 4), "against": others, "hear": hear}
    request = request_with(images, hear or f"color {subject}", task="color", options=options)
    answer(settings, request, as_json=as_json)


@with_settings("llm", "detector", "device", "cache", "worker")
def game(
    referents: Annotated[
        list[str], typer.Argument(metavar="MATRIX|COLOR...|IMAGE...", help="A table of fits, hex colours or images.")
    ],
    settings: Settings,
    hear: Hear = None,
    say: Annotated[
        str | None,
        typer.Option(metavar="REFERENT", help="Be the speaker: single out this one (a name, or a place from 1)."),
    ] = None,
    among: Annotated[
        str | None, typer.Option(metavar="NOUN", help="Play over these objects in one image, numbered from the left.")
    ] = None,
    levels: Annotated[
        int | None, typer.Option(min=0, max=1000, help="Levels of reasoning; 2 for a listener, 1 for a speaker.")
    ] = None,
    converge: Annotated[bool, typer.Option("--converge", help="Reason until nothing changes.")] = False,
    rationality: Annotated[float, typer.Option(min=0, help="How keenly the speaker picks the best words.")] = 1.0,
    prior: Annotated[str | None, typer.Option(metavar="A,B,...", help="A weight for each referent.")] = None,
    costs: Annotated[str | None, typer.Option(metavar="A,B,...", help="A cost for each utterance.")] = None,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Play a reference game as listener or speaker, literal and pragmatic side by side.

    Example: seewhy game "#00008b" "#87ceeb" "#228b22" --hear "the darker blue"
    """
    if hear and say:
        raise InputError("give --hear or --say, not both")
    options: dict[str, Any] = {"hear": hear, "say": say, "among": among, "rationality": rationality}
    options |= {"prior": numbers(prior, "--prior"), "costs": numbers(costs, "--costs")}
    if converge or levels is not None:
        options["depth"] = None if converge else levels
    images = []
    if all(map(is_colour, referents)):
        options["colors"] = referents
    elif len(referents) == 1 and Path(referents[0]).suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx", ".ods"):
        from seewhy.batch.tables import read_matrix

        options["matrix"] = read_matrix(Path(referents[0]))
    else:
        images = referents
    request = request_with(images, hear or (f"say {say}" if say else ""), task="game", options=options)
    answer(settings, request, as_json=as_json, save=save)
