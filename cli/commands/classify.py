"""The classify command."""

import os
from typing import Annotated

import typer

from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..folders import answer_each
from ..options import Json, with_settings
from ..output import answer
from ..session import request_with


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
    fields = requests.classify(labels.split(","))
    if len(images) > 1 or os.path.isdir(images[0]):
        answer_each(settings, images, "", as_json=as_json, **fields)
    request = request_with(images, **fields)
    answer(settings, request, as_json=as_json)
