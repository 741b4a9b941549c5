"""The task behind `filter`: whatever the wording, the answer is yes or no."""

from dataclasses import replace

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.engine import Engine
from seewhy.language import wording
from seewhy.media.images import Picture


def holds(engine: Engine, request: Request, pictures: list[Picture], result: Result) -> None:
    statement = request.question
    form = wording.answer_form(statement)
    if form == "number" or (form == "open" and wording.is_question(statement)):
        raise InputError(f"filter needs a statement or a yes/no question; for {statement!r} use ask --each")
    # A bare phrase, such as "a dog on a beach", says what the image should show.
    engine.answer(
        replace(
            request,
            task="ask",
            question=f"The image shows {statement}" if form == "open" and statement.strip() else statement,
        ),
        pictures,
        result,
    )
