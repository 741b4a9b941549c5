"""The captions in which the matcher reads a theme, and those that it is weighed against."""

import re
from typing import NamedTuple

from seewhy.language.descriptions import photo_of

ANY_SUBJECTS = (
    *("a room", "a building", "a landscape", "a road", "a group of people", "a meal"),
    *("a plant", "a sign", "a shop", "a toy", "a machine", "a sports match"),
)
"""Some pictures score high with any words. Their mean over these shows by how much."""
_PICTURE = r"(?:photo|photograph|picture|image|shot|pic)s?"
_KINDS = (
    r"(?:screenshot|screen ?grab|scan|document|receipt|invoice|chart|graph|diagram|drawing|sketch|painting|"
    r"illustration|cartoon|comic|meme|map|logo|selfie|slide)s?"
)
_KIND = re.compile(rf"(?:an? |the )?(?:[\w-]+ ){{0,3}}(?:{_PICTURE}|{_KINDS})(?: (?:of|from) .*)?")


class Quality(NamedTuple):
    """Something that a picture of any subject may be, which the matcher only tells from its opposite."""

    caption: str
    opposite: str
    words: str
    opposite_words: str


QUALITIES = {
    "blurry": Quality(
        "a blurry photo.", "a sharp photo.", "blurry|blurred|blur|out of focus|unfocused|fuzzy", "sharp|in focus|crisp"
    ),
    "monochrome": Quality(
        "a black and white photo.",
        "a color photo.",
        "black (?:and|&) white|b&w|monochrome|gr[ae]yscale",
        "(?:in )?colou?r",
    ),
    "dark": Quality(
        "a dark, underexposed photo.", "a well lit photo.", "dark|underexposed|dim|(?:badly|poorly) lit", "well lit"
    ),
}


def quality_named(words: str) -> tuple[str, bool] | None:
    """Gives the quality that words such as "blurry photos" name, and False with it if they name its opposite."""
    bare = re.sub(rf"^(?:an? |in )?(?:too |very )?| {_PICTURE}$", "", _plain(words).replace("-", " "))
    for name, quality in QUALITIES.items():
        for pattern, is_itself in ((quality.words, True), (quality.opposite_words, False)):
            if re.fullmatch(pattern, bare):
                return name, is_itself
    return None


def names_a_kind_of_picture(words: str) -> bool:
    """Tells whether words such as "screenshots" or "blurry" say only what sort of picture it is."""
    return bool(quality_named(words) or re.fullmatch(rf"(?:an? )?{_KINDS}", _plain(words)))


def theme_caption(words: str) -> str:
    """Words a theme as a caption. "A photo of a screenshot" would be a photo of a screen."""
    plain = _plain(words)
    if _KIND.fullmatch(plain):
        return f"{plain}."
    return f"a photo taken {plain}." if re.match(r"(?:at|in|on|under) |indoors|outdoors", plain) else photo_of(plain)


def _plain(words: str) -> str:
    return " ".join(words.lower().split()).strip(".?! ")
