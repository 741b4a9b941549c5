"""Names a colour, an image or a region; or hears which of several colours is meant."""

import numpy as np

from seewhy.context import RunContext
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.pragmatics import color_names
from seewhy.pragmatics.color_space import parse_color, to_hex
from seewhy.tasks.describing import checked_box
from seewhy.tasks.game import hear_color


def name_or_hear(context: RunContext, result: Result) -> None:
    options, pictures = context.request.options, context.pictures
    try:
        others = [parse_color(text) for text in options.get("against", [])]
        if pictures:
            box = checked_box(options["box"], pictures[0]) if options.get("box") else pictures[0].box
            pixels = np.asarray(pictures[0].crop(box))
            result.boxes = [list(box)]
        else:
            pixels = np.array([parse_color(options["color"])])
        color = tuple(np.median(pixels.reshape(-1, 3), axis=0).round().astype(int).tolist())
        if options.get("hear"):
            if not others:
                raise InputError("--hear needs other colours to choose among; give them with --against")
            hear_color(options["hear"], [to_hex(each) for each in (color, *others)], result)
            return
        names = color_names.distinguishing_names(color, others) if others else color_names.name_region(pixels)
    except ValueError as error:
        raise InputError(str(error)) from None
    result.answer, result.confidence, result.source = names[0].name, names[0].probability, "program"
    result.details |= {
        "color": to_hex(color),
        "probabilities": {name.name: round(name.probability, 4) for name in names},
    }
