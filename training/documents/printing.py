"""Sets the made-up pages of `pages.txt` in random styles, and prints them with Chromium: FOLDER.

A page opens with `=== NAME SORT`. Each further line opens with a mark:

    #, ##   a title, a heading             :   fields, `label|value ; ...`     $   sums, the same
    ~       loose lines, `one / two`       %   large figures with captions     @   labelled blocks of lines
    >       a paragraph                    |   a row of a table                k   cards, `line|line ; ...`
    x       options, `label|*ticked, not`  s   switches, `label|on ; ...`      c   messages, `who|text|time ; ...`
    n, b    a menu, buttons                [, ][, ]   columns
    ?       `question = answer || another`, where `-` says that the page does not tell
"""

import html
import io
import random
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageFilter

from seewhy.language.asked import question_for

STYLES = 3
"""Of each page. The first is the one that is asked about."""
FIRST_LATE_PAGE = 62
"""Pages from this one on were written after `topics.txt`. Of those before it, every other one is read as a picture."""
_WIDTHS = {"paper": 800, "screen": 1150, "card": 680, "slip": 400, "phone": 420}
_FONTS = ["Liberation Sans"] * 3 + ["DejaVu Sans", "Liberation Serif", "DejaVu Serif", "Liberation Sans Narrow"]
_CSS = """*{box-sizing:border-box}table{border-collapse:collapse}td,th{text-align:left;vertical-align:top}
.row{display:flex;gap:28px}.row>div{flex:1}.block{margin:1.1em 0}h1,h2{margin:.5em 0 .3em}h2{font-size:1.2em}
.tick{display:inline-block;width:1.05em;height:1.05em;border:1.5px solid;margin:0 .4em 0 1.1em;vertical-align:-.15em;
text-align:center;line-height:.9;font-family:"DejaVu Sans";overflow:hidden}
.switch{width:44px;height:24px;border-radius:12px;padding:2px;display:flex}
.switch i{width:20px;height:20px;border-radius:10px;background:#fff}"""


@dataclass
class Source:
    name: str
    sort: str
    lines: list[tuple[str, str]] = field(default_factory=list)
    questions: list[tuple[str, list[str]]] = field(default_factory=list)

    def blocks(self) -> Iterator[tuple[str, list[list[str]]]]:
        """Yields each line's mark with its items' parts. A table's rows come as one."""
        for mark, lines in groupby(self.lines, key=lambda line: line[0]):
            texts = [text for _, text in lines]
            for text in [" ; ".join(texts)] if mark == "|" else texts:
                yield mark, [item.split("|") for item in text.split(" ; ")]

    def lookups(self) -> list[tuple[str, list[str]]]:
        """Makes a few questions of the page's own labels, as programs put them."""
        fields, cells = [], []
        for mark, items in self.blocks():
            if mark in (":", "$", "%"):
                fields += [(question_for(label.lower(), None), [_bare(value)]) for label, value in items]
            for name, *values in items[1:] if mark == "|" else ():
                columns = zip(items[0][1:], values, strict=True)
                cells += [(question_for(name.lower(), column.lower()), [value]) for column, value in columns]
        chance = random.Random(self.name)
        return [one for made in (fields, cells) for one in chance.sample(made, min(2, len(made))) if one[1] != ["-"]]


def _bare(value: str) -> str:
    return re.sub(r"^EUR ", "", value)


def sources() -> list[Source]:
    pages = []
    for line in filter(None, Path(__file__).with_name("pages.txt").read_text("utf-8").splitlines()):
        mark, _, text = line.partition(" ")
        if mark == "===":
            pages.append(Source(*text.split()[:2]))  # type: ignore[arg-type]
        elif mark == "?":
            question, _, answers = text.partition(" = ")
            pages[-1].questions.append((question, [] if answers == "-" else answers.split(" || ")))
        else:
            pages[-1].lines.append((mark, text))
    return pages


class _Setter:
    """Writes HTML for one page, in a style of its own."""

    def __init__(self, source: Source, style: int) -> None:
        self._source, self._pick = source, random.Random(f"{source.name} {style}").choice
        self._is_narrow, self._depth = _WIDTHS[source.sort] < 500, 0
        faint, plain, bold = "opacity:.65;", "", "font-weight:bold;"
        self._label, self._value = self._pick([(faint, plain), (faint, bold), (bold, plain), (plain, bold), ("", "")])
        self._label += self._pick(["", "", "text-transform:uppercase;"])
        self._padding = f"padding:{self._pick([0.1, 0.25, 0.45, 0.7])}em .7em;"
        self._rule = self._pick(["", "border-bottom:1px solid #8886;", "border:1px solid #888;"])

    def page(self) -> str:
        sort, pick = self._source.sort, self._pick
        font = pick(["Liberation Mono", "DejaVu Sans Mono"] if sort == "slip" else _FONTS)
        is_dark = sort in ("screen", "phone") and pick([True, False, False])
        colors = "background:#15181e;color:#dde" if is_dark else f"background:{pick(['#fff', '#fff', '#f6f3ea'])}"
        body = "".join(self._block(mark, items) for mark, items in self._source.blocks())
        style = f'margin:0;padding:26px;font:{pick([13, 14, 15])}px/{pick([1.25, 1.4, 1.55])} "{font}";{colors}'
        return f"<!doctype html><meta charset=utf-8><style>{_CSS}</style><body style='{style}'>{body}"

    def _block(self, mark: str, written: list[list[str]]) -> str:
        items = [[html.escape(part) for part in item] for item in written]
        text, pick = items[0][0], self._pick
        if mark in ("[", "][", "]"):
            self._depth = mark != "]"
            return {"[": "<div class=row><div>", "][": "</div><div>", "]": "</div></div>"}[mark]
        if mark in ("#", "##"):
            return f"<h{len(mark)}>{text}</h{len(mark)}>"
        if mark == "n":
            links = "".join(f"<p>{link}</p>" for link in text.split(" / "))
            return f"<div class=row><nav style='width:150px'>{links}</nav><div>"
        inner = {
            "~": lambda: text.replace(" / ", "<br>"),
            ">": lambda: text,
            "b": lambda: " ".join(
                f"<button style='margin:8px;padding:8px'>{one}</button>" for one in text.split(" / ")
            ),
            ":": lambda: self._fields(items),
            "$": lambda: self._beside(items, 1, "100%" if self._is_tight else pick(["100%", "55%"]), "right"),
            "%": lambda: self._figures(items),
            "@": lambda: self._stacked([[label, lines.replace(" / ", "<br>")] for label, lines in items], 2),
            "|": lambda: self._table(items),
            "k": lambda: self._cards(items),
            "x": lambda: self._options(*items[0]),
            "s": lambda: self._beside([[label, _switch(state)] for label, state in items], 1, "100%", "right"),
            "c": lambda: "".join(_message(*item) for item in items),
        }[mark]()
        return f"<div class=block>{inner}</div>"

    @property
    def _is_tight(self) -> bool:
        return self._is_narrow or bool(self._depth)

    def _fields(self, items: list[list[str]]) -> str:
        pick = self._pick
        manner = pick(["beside", "beside", "inline", "stacked", "stacked"])
        if manner == "stacked":
            return self._stacked(items, pick([1, 2] if self._is_tight else [2, 3, 4]))
        across = 1 if self._is_tight else pick([1, 2])
        if manner == "beside":
            colon = pick(["", "", ":"])
            side = pick(["left", "right"]) if across == 1 else "left"
            width = "100%" if self._is_tight or across > 1 else pick(["60%", "100%"])
            return self._beside([[label + colon, value] for label, value in items], across, width, side)
        colon = pick([":", ":", ""]) if self._label != self._value else ":"
        cells = [
            f"<span style='{self._label}'>{label}{colon}</span> <span style='{self._value}'>{value}</span>"
            for label, value in items
        ]
        return _grid(cells, across, pick([2, 8, 16]))

    def _beside(self, items: list[list[str]], across: int, width: str, side: str) -> str:
        cell = self._padding + self._rule
        pairs = [
            f"<td style='{cell}{self._label}'>{label}<td style='{cell}{self._value}text-align:{side}'>{value}"
            for label, value in items
        ]
        rows = "".join(f"<tr>{''.join(pairs[at : at + across])}" for at in range(0, len(pairs), across))
        return f"<table style='width:{width};margin-left:{'auto' if side == 'right' else 0}'>{rows}</table>"

    def _stacked(self, items: list[list[str]], across: int) -> str:
        size, frame = self._pick([0.75, 0.85, 1]), self._pick(["", "", "border:1px solid #999;padding:6px;"])
        cells = [
            f"<div style='{self._label}font-size:{size}em'>{label}</div><div style='{self._value}{frame}'>{value}</div>"
            for label, value in items
        ]
        return _grid(cells, across, self._pick([10, 16, 24]))

    def _figures(self, items: list[list[str]]) -> str:
        order, side = self._pick([1, 1, -1]), self._pick(["left", "center"])
        tiles = [[f"<div>{label}</div>", f"<b style='font-size:1.6em'>{value}</b>"][::order] for label, value in items]
        style = f"background:#8882;padding:10px 6px;text-align:{side}"
        return _grid([f"<div style='{style}'>{''.join(tile)}</div>" for tile in tiles], len(items), 10)

    def _table(self, items: list[list[str]]) -> str:
        heading = self._pick(["", "background:#345;color:#fff;", "font-weight:normal;opacity:.65;"])
        sides = ["left", *[self._pick(["left", "left", "right", "center"])] * (len(items[0]) - 1)]
        rows = [
            "".join(
                f"<{'td' if place else 'th'} style='{self._padding}{self._rule}text-align:{side};"
                f"{'' if place else heading}'>{text}"
                for text, side in zip(row, sides, strict=True)
            )
            for place, row in enumerate(items)
        ]
        return f"<table style='width:100%'><tr>{'<tr>'.join(rows)}</table>"

    def _cards(self, items: list[list[str]]) -> str:
        cards = [
            f"<div style='background:#8882;padding:12px'><b>{first}</b><br>{'<br>'.join(rest)}</div>"
            for first, *rest in items
        ]
        return _grid(cards, self._pick([1, len(cards)]), 14)

    def _options(self, label: str, options: str) -> str:
        sign, shape = self._pick([("✓", ""), ("✕", ""), ("●", "border-radius:50%")])
        boxes = "".join(
            f"<span style='white-space:nowrap'><span class=tick style='{shape}'>{sign * option.startswith('*')}</span>"
            f"{option.lstrip('*')}</span> "
            for option in options.split(", ")
        )
        return f"<span style='{self._label}'>{label}</span>{self._pick(['', '', '<br>'])}{boxes}"


def _grid(cells: list[str], across: int, gap: int) -> str:
    style = f"display:grid;gap:{gap}px 20px;grid-template-columns:repeat({across},1fr)"
    return f"<div style='{style}'>{''.join(f'<div>{cell}</div>' for cell in cells)}</div>"


def _switch(state: str) -> str:
    style = "background:#2a6;justify-content:end" if state == "on" else "background:#999"
    return f"<div class=switch style='margin-left:auto;{style}'><i></i></div>"


def _message(who: str, text: str, time: str) -> str:
    style = f"background:#48c3;padding:8px;width:70%;margin:8px 0 8px {'auto' if who == 'You' else 0}"
    return f"<div style='{style}'>{text}<div style='font-size:.7em;text-align:right'>{time}</div></div>"


def _as_scanned(image: Image.Image, seed: str) -> Image.Image:
    tilted = image.convert("L").rotate(
        random.Random(seed).uniform(-2, 2), Image.Resampling.BICUBIC, True, fillcolor=225
    )
    return Image.blend(tilted.filter(ImageFilter.GaussianBlur(0.6)), Image.effect_noise(tilted.size, 60), 0.12)


def file_of(folder: Path, place: int, source: Source, style: int) -> Path:
    return folder / f"{source.name}-{style}.{'jpg' if style == 0 and place % 2 and place < FIRST_LATE_PAGE else 'pdf'}"


def print_all(folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(device_scale_factor=1.3)
        for place, source in enumerate(sources()):
            width = _WIDTHS[source.sort]
            tab.set_viewport_size({"width": width, "height": 300})
            for style in range(STYLES):
                if (path := file_of(folder, place, source, style)).exists():
                    continue
                tab.set_content(_Setter(source, style).page())
                if path.suffix == ".pdf":
                    height = tab.evaluate("document.documentElement.scrollHeight") + 40
                    tab.pdf(path=path, width=f"{width}px", height=f"{height}px", print_background=True)
                else:
                    image = Image.open(io.BytesIO(tab.screenshot(full_page=True))).convert("RGB")
                    (_as_scanned(image, source.name) if place % 4 == 1 else image).save(path, quality=85)


if __name__ == "__main__":
    print_all(Path(sys.argv[1]))
