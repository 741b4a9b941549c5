"""Results as Python wants them: with a truth value, and a picture for a notebook."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.errors import InputError, SeewhyError
from seewhy.core.masks import from_run_lengths
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.reports import notebooks, pictures, saving
from seewhy.reports.photos import Photo, page_of, request_photos
from seewhy.shortcuts.inputs import PathLike, as_path


class _FalseText(str):
    """The words of an answer whose value is false, such as "no" or "0"."""

    def __bool__(self) -> bool:
        return False


class Answer(Result):
    """A `Result` that stands for its `value` in `if`, `int` and `float`, and for its `answer` in `str`."""

    __slots__ = ("_photos",)  # Outside `vars`, which holds the JSON's keys.
    _photos: Callable[[], list[Photo]]

    @classmethod
    def of(cls, result: Result, photos: Callable[[], list[Photo]]) -> Self:
        answer = cls(**vars(result))
        answer._photos = photos
        if result.answer and not answer:
            answer.answer = _FalseText(result.answer)
        return answer

    @classmethod
    def to(cls, request: Request, result: Result) -> Self:
        return cls.of(result, partial(request_photos, request, page=page_of(result)))

    def __bool__(self) -> bool:
        return bool(self.value)

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def _number(self) -> float:
        if not isinstance(self.value, int | float):
            raise ValueError(f"the answer, {self.answer!r}, is not a number")
        return self.value

    def __str__(self) -> str:
        return self.error["message"] if self.error else str(self.answer)

    def __repr__(self) -> str:
        if self.error:
            return f"<Answer: failed, {self.error['message']}>"
        return f"<Answer: {self.value!r}, confidence {self.confidence:.0%}>"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"answer": None if self.answer is None else "".join(self.answer)}

    def mask_arrays(self) -> list[Array]:
        """Gives `masks` as arrays of bools, at the upright image's size."""
        return list(map(from_run_lengths, self.masks))

    def picture(self) -> Image.Image:
        """Draws the evidence on the images, under the question and answer."""
        return pictures.explained(self, self._some_photos())

    def _some_photos(self) -> list[Photo]:
        if not (photos := self._photos()):
            raise InputError("this answer is about no image")
        return photos

    def save(self, path: PathLike) -> None:
        """Writes the picture, or by the name's ending a page of the run or an annotated video."""
        target = Path(as_path(path))
        if target.suffix.lower() in (".html", ".htm"):
            from seewhy.reports import pages

            pages.check_page_path(target, self.images)
            pages.write_run_page(target, self, self._photos())
        else:
            saving.check_save_path(target, self.images)
            saving.save(target, self, self._some_photos())

    def _repr_html_(self) -> str:
        photos = []
        with contextlib.suppress(SeewhyError):  # Its files may have gone since.
            photos = self._photos()
        return notebooks.run_as_html(self, photos)


class FileList(list[str]):
    """Paths, of which a notebook shows the first side by side."""

    def __init__(self, paths: Iterable[str] = (), notes: Sequence[str] = (), scores: Sequence[float] = ()) -> None:
        super().__init__(paths)
        self.notes = list(notes)
        """What was passed over or not checked."""
        self.scores = list(scores)
        """For a search, how well each fits, as log-odds."""

    def _repr_html_(self) -> str:
        return notebooks.files_as_html(self, self.notes)
