"""Fragments of HTML for a notebook's cell. They bring no style sheet, so they suit a light or a dark page."""

import base64
from collections.abc import Sequence
from html import escape

from PIL import Image

from seewhy.core.result import Result
from seewhy.media.images import preview
from seewhy.reports import pictures, trace
from seewhy.reports.marks import marked
from seewhy.reports.photos import Photo, page_shown
from seewhy.reports.remarks import remarks_on

_MOST_FILES_SHOWN = 15
_QUIET = "opacity:.7"
_NOT_TEX = "tex2jax_ignore mathjax_ignore"
"""Jupyter would otherwise typeset what lies between two dollar signs."""


def _tag(name: str, text: object, style: str = "") -> str:
    return f'<{name} style="{style}">{escape(trace.printable(text, keep_lines=True))}</{name}>'


def _image(image: Image.Image, description: str, style: str) -> str:
    source = f"data:image/jpeg;base64,{base64.b64encode(preview(image, 1000)).decode()}"
    return f'<img src="{source}" alt="{escape(trace.printable(description))}" style="{style}">'


def _program(result: Result) -> str:
    parts = []
    for line in trace.lines_of(result):
        parts.append(_tag("span", line.code, "color:#d33" * line.failed))
        parts += [_tag("span", f"        {found}  {notes}".rstrip(), _QUIET) for found, notes in remarks_on(line)]
    return '<pre style="white-space:pre-wrap;margin-top:.7em">' + "\n".join(parts) + "</pre>" if parts else ""


def run_as_html(result: Result, photos: Sequence[Photo]) -> str:
    """Shows the marked picture beside the answer, and each line of the program with what it found."""
    picture, words = "", [_tag("div", trace.title(result))]
    if photos:
        evidence = marked(result, page_shown(photos))
        keys = (_tag("span", "■ ", f"color:{color}") + _tag("span", key) for color, key in evidence.legend)
        drawn = pictures.annotated(photos, evidence.marks)
        image = _image(drawn, trace.title(result), "max-width:100%;max-height:420px")
        picture = f'<div style="max-width:480px">{image}<div>{" ".join(keys)}</div></div>'
    answer = result.error["message"] if result.error else trace.headline(result)
    words.append(_tag("div", answer, "font-size:1.5em;font-weight:bold;white-space:pre-wrap"))
    notes = [] if result.error else [trace.provenance(result), *trace.caveats(result)]
    words += [*(_tag("div", note, _QUIET) for note in notes), _program(result)]
    beside = f'<div style="flex:1;min-width:20em">{"".join(words)}</div>'
    return f'<div class="{_NOT_TEX}" style="display:flex;flex-wrap:wrap;gap:1em">{picture}{beside}</div>'


def files_as_html(paths: Sequence[str], notes: Sequence[str]) -> str:
    shown = paths[:_MOST_FILES_SHOWN]
    sheet = _image(pictures.contact_sheet(shown), "the first files", "max-width:100%") if shown else ""
    listed = "".join(_tag("li", path) for path in shown)
    remarks = "".join(_tag("div", note, _QUIET) for note in [trace.counted(len(paths), "file"), *notes])
    return f"{sheet}<ol>{listed}</ol>{remarks}"
