"""The boxes that a detector found in one image."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import areas, ious


@dataclass(frozen=True, eq=False)
class Detections:
    shares_xyxy: Array
    """A row for each box: its corners from the top left, as shares of the image's width and height."""
    scores: Array
    label_ids: Array
    """Places in the detector's `labels`."""
    masks: Array | None = None
    keypoints: Array | None = None
    track_ids: Array | None = None
    embeddings: Array | None = None
    """A unit vector for each box, near those of boxes that look alike."""

    def __post_init__(self) -> None:
        if self.shares_xyxy.ndim != 2 or self.shares_xyxy.shape[1] != 4:
            raise ValueError(f"shares_xyxy must have four columns, not the shape {self.shares_xyxy.shape}")
        for name, values in self._columns().items():
            if len(values) != len(self.shares_xyxy):
                raise ValueError(f"there are {len(self.shares_xyxy)} boxes but {len(values)} {name}")
        for name, values in (("shares_xyxy", self.shares_xyxy), ("scores", self.scores)):
            if not ((values >= 0) & (values <= 1)).all():
                raise ValueError(f"{name} must lie between 0 and 1")

    @classmethod
    def of(
        cls,
        shares_xyxy: Sequence[Sequence[float]] | Array,
        scores: Sequence[float] | Array,
        label_ids: Sequence[int] | Array | None = None,
    ) -> Self:
        """Builds detections from lists or arrays. Without labels, all have the first."""
        labels = np.zeros(len(scores), int) if label_ids is None else np.asarray(label_ids, int)
        return cls(np.asarray(shares_xyxy, np.float32).reshape(-1, 4), np.asarray(scores, np.float32), labels)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = set.intersection(*(set(part._columns()) for part in parts))
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})

    @classmethod
    def unpacked(cls, table: Array) -> Self:
        return cls.of(table[:, :4], table[:, 4], table[:, 5])

    def packed(self) -> Array:
        """Puts the boxes, scores and labels in one array, for the cache."""
        return np.column_stack([self.shares_xyxy, self.scores, self.label_ids]).astype(np.float32)

    def _columns(self) -> dict[str, Array]:
        return {field.name: values for field in fields(self) if (values := getattr(self, field.name)) is not None}

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Array | slice | list[int]) -> Self:
        return type(self)(**{name: values[chosen] for name, values in self._columns().items()})

    @property
    def areas(self) -> Array:
        return areas(self.shares_xyxy)

    def best_first(self) -> Self:
        return self[np.argsort(-self.scores, kind="stable")]

    def rescored(self, scores: Array) -> Self:
        """Gives the boxes other scores, and sorts them by those."""
        return replace(self, scores=scores.astype(np.float32)).best_first()

    def without_duplicates(self, overlap: float, *, across_labels: bool = False) -> Self:
        """Keeps the best of boxes with one label that overlap by more than that IoU, best first."""
        ranked = self.best_first()
        same = ious(ranked.shares_xyxy, ranked.shares_xyxy) > overlap
        if not across_labels:
            same &= ranked.label_ids[:, None] == ranked.label_ids
        return ranked.first_of_each(same)

    def first_of_each(self, same: Array) -> Self:
        """Drops each box that a matrix calls the same as an earlier one that stays."""
        kept, dropped = [], np.zeros(len(self), bool)
        for place in range(len(self)):
            if not dropped[place]:
                kept.append(place)
                dropped |= same[place]
        return self[kept]
