"""The paths that a question file's image cell names, however they were typed or pasted."""

import json
import os
import re
import unicodedata
from typing import Any
from urllib.parse import unquote, urlsplit

from seewhy.core.errors import InputError

_QUOTED = r"""(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)"""


def listed_texts(cell: str) -> list[str] | None:
    """The items of a cell that holds a JSON list of strings."""
    try:
        items = json.loads(cell) if cell.startswith("[") else None
    except (ValueError, RecursionError):
        return None
    return items if isinstance(items, list) and all(isinstance(item, str) for item in items) else None


def _split(cell: str) -> list[str]:
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell.split("|")
    items = listed_texts(cell)
    # As JSON, the typed Windows path "photos\new.jpg" holds a line break.
    if items is not None and not re.search("[\b\f\n\r\t]", "".join(items)):
        return items
    quoted = ["".join(groups).replace("\\\\", "\\") for groups in re.findall(_QUOTED, cell)]
    return quoted or cell[1:-1].split(",")


def _unwrapped(name: str) -> str:
    """Strips the quotes of "Copy as path", and the `file://` of a browser or file manager."""
    if name[0] + name[-1] in ('""', "''", "“”", "‘’") and name[1:-1].strip():
        name = name[1:-1]
    if not name.lower().startswith("file:/"):
        return name
    try:
        url = urlsplit(name.replace("\\", "/"), allow_fragments=False)
    except ValueError:
        return name
    path = unquote(url.path + f"?{url.query}" * bool(url.query), errors="surrogateescape")
    if url.netloc.lower() not in ("", "localhost"):
        return f"{url.netloc}{path}" if url.netloc.endswith(":") else f"//{url.netloc}{path}"
    return re.sub(r"^/(?=[A-Za-z]:/)", "", path)


def _located(name: str, folders: list[str], base: str) -> str:
    """The path as it is on this disk, whichever system's slashes and accents it was typed with."""
    bare = _unwrapped(name)
    if re.search("[\0\ud800-\udc7f\udd00-\udfff]", bare):
        raise InputError("the image's name holds a character that no file name can")
    slashed = os.path.expanduser(bare.replace("\\", "/"))
    spellings = [name, slashed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]
    paths = [os.path.join(folder, spelling) for folder in folders for spelling in spellings]
    return next((path for path in paths if os.path.exists(os.path.join(base, path))), paths[1])


def image_paths(value: Any, folders: list[str], base: str) -> list[str]:
    """Gives a cell's paths, relative to `base` and in the first of its subfolders `folders` that has them."""
    if isinstance(value, str) and not os.path.exists(os.path.join(base, value)):
        value = _split(value.strip())
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError("the image is missing")
    return [_located(name.strip(), folders, base) for name in names]


def any_spelling(images: str) -> str:
    """Reduces every path that one cell can give to one key, since which it gives depends on what is on the disk."""
    names = (os.path.expanduser(name.strip().replace("\\", "/")).removeprefix("images/") for name in images.split("|"))
    return unicodedata.normalize("NFC", "|".join(names))
