"""What each head should output for a crop. The last two planes are always loss weights."""

import cv2
import numpy as np

from .arrays import Plane
from .boxes import centres
from .crops import SIZE, Crop
from .raster import coverage
from .spec import STRIDE, Head
from .tiles import Labels

CELLS = SIZE // STRIDE
SIZE_UNIT_PX = 16.0
"""Box sides are learned as the logarithm of their ratio to this."""

SHARPEST_CELLS = 0.7
"""The least standard deviation of a centre's bump."""

SMALL_OBJECT_PX = 400.0
"""Masks under this area weigh more, since a missed object costs the same whatever its size."""


def target(crop: Crop, head: Head, gsd_m: float) -> Plane:
    labels = crop.labels.get(head.category)
    if labels is None:
        side = SIZE // head.stride
        return np.zeros((head.channels + 2, side, side), np.float32)
    objects = coverage(labels.objects, SIZE)
    known_plane = crop.inside * np.maximum(1 - coverage(labels.doubtful, SIZE), objects)
    if head.kind == "centres":
        return _centres(
            labels,
            known_plane[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE],
            max(SHARPEST_CELLS, head.vagueness_m / gsd_m / STRIDE),
        )
    planes, emphasis = [objects], _emphasis(objects)
    if head.core_inset_m:
        planes.append(coverage(labels.objects, SIZE, head.core_inset_m / gsd_m))
        # One wrong pixel in the rim between two cores joins two objects.
        emphasis += objects - planes[1]
    return np.stack([*planes, known_plane, emphasis]).astype(np.float32)


def _emphasis(objects: Plane) -> Plane:
    emphasis = np.ones((SIZE, SIZE), np.float32)
    pieces = cv2.connectedComponentsWithStats((objects > 0.5).astype(np.uint8))[2][1:]
    for left, top, width, height, area in pieces:
        around = emphasis[max(top - 3, 0) : top + height + 3, max(left - 3, 0) : left + width + 3]
        np.maximum(around, min(np.sqrt(SMALL_OBJECT_PX / area), 3.0), out=around)
    return emphasis


def _centres(labels: Labels, known: Plane, least_spread: float) -> Plane:
    """Planes: heat, offset x and y, log width and height, heat weight, box weight."""
    planes = np.zeros((7, CELLS, CELLS), np.float32)
    planes[5] = known
    rows, columns = np.mgrid[:CELLS, :CELLS]
    sides = np.maximum(labels.boxes[:, 2:] - labels.boxes[:, :2], 1)
    for (x, y), (width, height) in zip(centres(labels.boxes) / STRIDE, sides, strict=True):
        spread = np.maximum(np.array([width, height]) / STRIDE / 6, least_spread)
        heat = np.exp(
            -(((columns + 0.5 - x) / spread[0]) ** 2 + ((rows + 0.5 - y) / spread[1]) ** 2) / 2
        )
        if 0 <= x < CELLS and 0 <= y < CELLS:
            heat[int(y), int(x)] = 1
        own = heat > np.maximum(planes[0], 0.2)
        planes[1][own], planes[2][own] = (x - columns)[own], (y - rows)[own]
        planes[3][own], planes[4][own] = np.log(np.array([width, height]) / SIZE_UNIT_PX)
        planes[6][own] = (heat * known)[own]
        planes[0] = np.maximum(planes[0], heat)
    return planes
