"""Write docs/api.md from the API's signatures and docstrings: python docs/make_api_page.py."""

from collections.abc import Iterable
from pathlib import Path

from seewhy.api.numeric import numpy_subset
from seewhy.api.reference import PATCH_ATTRIBUTES, TERMS, VIDEO_ATTRIBUTES, VIDEO_CLASSES, VIDEO_ENTRIES, VIDEO_TERMS
from seewhy.execution.operation import api_entries

PAGE = Path(__file__).with_name("api.md")
_OPENING = """# The program API

<!-- Made by docs/make_api_page.py -->

A program defines `execute_command(image)`, which receives the list if the scene has several images. Programs
written for ViperGPT run unchanged. **The origin is the bottom left and y grows upward**; all positions, also
`crop`'s arguments, are in the whole image's pixels.

```python
def execute_command(image):
    scene = ImagePatch(image)
    cups = scene.find("cups").related("on", scene.find("table"))
    return len(cups) >= 2
```

Return a bool, a number, a string, a patch, or a list of those. Programs have the ordinary builtins, `print`,
`math`, `re`, and an `np` that works on plain lists, with {numpy}.

`ImagePatch(image, left, lower, right, upper)` takes optional edges, and has the attributes {attributes}.
"""


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def page() -> str:
    lines = [_OPENING.format(numpy=_listed(sorted(vars(numpy_subset()))), attributes=_listed(PATCH_ATTRIBUTES))]
    headings = {"ImagePatch": "ImagePatch", "Patches": "Patches, the list that `find` returns", "": "Functions"}
    headings |= {owner.__name__: f"{owner.__name__}\n\n{owner.__doc__}" for owner in VIDEO_CLASSES}
    headings["VideoSegment"] += f" It has {_listed(VIDEO_ATTRIBUTES)}. See [Video](video.md)."
    entries = [*api_entries(), *VIDEO_ENTRIES]
    for owner, heading in headings.items():
        rows = [(entry.signature.replace("|", r"\|"), entry.summary) for entry in entries if entry.owner == owner]
        lines += [
            f"## {heading}\n\n| call | gives |\n|---|---|",
            *(f"| `{call}` | {summary} |" for call, summary in rows),
            "",
        ]
    lines += [
        "## Fixed words\n\n| type | values |\n|---|---|",
        *(f"| `{name}` | {_listed(values)} |" for name, values in (TERMS | VIDEO_TERMS).items()),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
