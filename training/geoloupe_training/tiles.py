"""An image with whatever is known about it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .affine import moved
from .arrays import Boxes, Image, Plane, Polygon, Vector
from .boxes import bounds


@dataclass
class Labels:
    """One category's labels in one image. All that they leave out is background."""

    objects: list[Polygon] = field(default_factory=list)
    doubtful: list[Polygon] = field(default_factory=list)
    """Areas that count neither way."""
    decoys: list[Polygon] = field(default_factory=list)
    """Look-alikes, known not to be the category."""
    is_partial: bool = False
    """Only the objects and the decoys are known, and the rest of the image is not."""

    @cached_property
    def boxes(self) -> Boxes:
        return bounds(self.objects)

    @cached_property
    def _all_boxes(self) -> tuple[Boxes, Boxes, Boxes]:
        return self.boxes, bounds(self.doubtful), bounds(self.decoys)

    def warped(self, matrix: Plane, window: Boxes | None = None) -> "Labels":
        """Apply a 2x3 affine matrix, keeping only the shapes that reach into `window`."""
        parts = []
        groups = (self.objects, self.doubtful, self.decoys)
        for shapes, boxes in zip(groups, self._all_boxes, strict=True):
            near: Vector = np.ones(len(shapes), bool)
            if window is not None:
                near &= ((boxes[:, 2:] > window[:2]) & (boxes[:, :2] < window[2:])).all(1)
            parts.append([moved(shapes[i], matrix) for i in np.flatnonzero(near)])
        return Labels(parts[0], parts[1], parts[2], self.is_partial)


@dataclass
class Tile:
    source: str
    name: str
    image: Image
    gsd_m: float
    group: str
    labels: dict[str, Labels]
    """Nothing is known about a category that has no entry."""

    def clipped(self, boxes: Boxes) -> Boxes:
        return np.clip(boxes, 0, np.tile(self.image.shape[1::-1], 2))
