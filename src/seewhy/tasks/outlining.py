"""Adds the masks of a result's boxes, if the request asks for them."""

from collections.abc import Sequence

from seewhy.context import RunContext
from seewhy.core.boxes import Region
from seewhy.core.errors import InputError
from seewhy.core.masks import run_lengths
from seewhy.core.request import Progress
from seewhy.core.result import Result
from seewhy.media.pages import pages_of
from seewhy.scene.outlines import mask_of

_MOST_MASKS = 300


def add_masks(context: RunContext, regions: Sequence[Region], result: Result) -> None:
    if not context.request.options.get("masks"):
        return
    if len(regions) > _MOST_MASKS:
        raise InputError(f"there are {len(regions):,} matches, and the limit for masks is {_MOST_MASKS}")
    for done, region in enumerate(regions):
        context.perception.listener(Progress("Outlining", done=done, total=len(regions)))
        picture = pages_of(context.picture, region.page)[0].picture() if region.page > 1 else context.picture
        result.masks.append(run_lengths(mask_of(context.perception, picture, region.box, picture.box[2:])))
