"""The fixed words that API methods take."""

from typing import Literal

Relation = Literal[
    "left of", "right of", "above", "below", "in front of", "behind", "on", "inside", "containing", "touching", "near",
    "far from", "closer than", "farther than", "larger than", "smaller than", "taller than", "shorter than",
    "overlapping", "facing", "facing away from",
]  # fmt: skip
Side = Literal["left", "right", "top", "bottom", "middle", "top left", "top right", "bottom left", "bottom right"]
Way = Literal["left", "right", "front", "back"]
Edge = Literal["any", "left", "right", "top", "bottom"]
Order = Literal[
    "leftmost", "rightmost", "topmost", "bottommost", "largest", "smallest", "tallest", "shortest", "nearest",
    "farthest", "middle",
]  # fmt: skip
