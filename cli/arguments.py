"""Reads arguments, and names the usual slips in typing them."""

import os
import re
import sys
from collections.abc import Sequence
from importlib.util import decode_source

from seewhy.core.errors import InputError
from seewhy.media.formats import has_image_suffix


def is_image_file(word: str) -> bool:
    return has_image_suffix(word) and os.path.isfile(word)


def _is_a_sentence(word: str) -> bool:
    has_ending = re.search(r"\.\w+$", word)
    return word.endswith(("?", "？")) or (len(word.split()) > 2 and not has_ending and os.sep not in word)


def check_words(words: str, paths: Sequence[str], usage: str) -> None:
    """Refuses text and paths that have changed places, text that the shell has split, and a second question."""
    missing = [path for path in paths if path != "-" and not os.path.exists(path)]
    if is_image_file(words) or (os.path.exists(words) and any(" " in path for path in missing)):
        raise InputError(f"{words} is a path where words belong; the order is: seewhy {usage}")
    if other := next(filter(_is_a_sentence, missing), None):
        hint = "; `seewhy chat` and `seewhy table` take several" * usage.startswith("ask ")
        raise InputError(f"{other!r} is no file, and only one question or phrase goes in a command{hint}")
    if any(path.isalnum() for path in missing) and words.rstrip("?.!").isalnum():
        raise InputError(f"{missing[0]}: no such file; if it is one of the words, put them in quotes: seewhy {usage}")


def numbers(text: str | None, option: str, count: int | None = None) -> list[float] | None:
    if text is None:
        return None
    try:
        values = [float(part) for part in text.strip("[]() ").split(",")]
    except ValueError:
        values = []
    if not values or (count and len(values) != count):
        raise InputError(f"{option} takes {count or 'some'} numbers separated by commas, not {text!r}")
    return values


def read_program(name: str) -> str:
    if is_image_file(name):
        raise InputError(f"{name} is an image; the program comes first")
    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb") as file:
            return decode_source(file.read(1 << 20))
    except OSError as error:
        raise InputError(f"{name}: {(error.strerror or 'cannot be read').lower()}") from None
    except (ValueError, SyntaxError):
        raise InputError(f"{name}: not Python text in UTF-8") from None
