"""The words for drawn shapes."""

from seewhy.language import nouns

_ROUND, FOUR_SIDED = {"circle", "ellipse"}, {"square", "rectangle"}
POLYGONS = {4: "diamond", 5: "pentagon", 6: "hexagon", 8: "octagon"}
_KINDS = _ROUND | FOUR_SIDED | {"triangle", "star", *POLYGONS.values()}
SHAPE_WORDS: dict[str, set[str]] = (
    {kind: {kind} for kind in _KINDS}
    | dict.fromkeys(("shape", "object", "item", "thing", "figure"), _KINDS)
    | {word: {"circle"} for word in ("dot", "disc", "disk", "ball")}
    | {
        "oval": {"ellipse"},
        "rhombus": {"diamond"},
        "rectangle": FOUR_SIDED,
        "block": FOUR_SIDED,
        "polygon": _KINDS - _ROUND,
    }
    | {word: {"panel"} for word in ("box", "panel")}
)
_ADJECTIVES = {"round": "circle", "circular": "circle", "triangular": "triangle", "rectangular": "rectangle"}


def kinds_named(word: str) -> set[str] | None:
    """Gives the kinds of shape that a noun or an adjective covers, if it is a word for shapes."""
    return next(
        (SHAPE_WORDS[form] for form in nouns.singulars(_ADJECTIVES.get(word, word)) if form in SHAPE_WORDS), None
    )
