"""A tile and its labels as byte planes, which are turned and scaled together."""

import cv2
import numpy as np

from .arrays import Plane
from .raster import coverage
from .spec import BUILDING, POOL, SOLAR, TREE, TURBINE, VEHICLE
from .tiles import Labels, Tile

COUNT = 16
"""Red, green and blue come first. The last planes are spare: 16 bytes are fetched fastest."""
TRUTH = {SOLAR: slice(3, 4), POOL: slice(4, 5), BUILDING: slice(5, 7)}
"""The masks. A second plane holds each object's core, which keeps neighbours apart."""
KNOWN = {SOLAR: 7, POOL: 8, BUILDING: 9, VEHICLE: 10, TREE: 11, TURBINE: 12}
"""Where a category's labels can be trusted."""

APART_FROM = {
    SOLAR: (POOL,),
    POOL: (SOLAR, BUILDING),
    BUILDING: (POOL,),
    VEHICLE: (SOLAR, POOL, BUILDING),
    TREE: (POOL, BUILDING),
}
"""A set that outlines one category also says where these others are not."""

CORE_INSET_M = 0.7
SPOT_MARGIN_PX = 2


def planes_of(tile: Tile) -> Plane:
    """[height, width, plane]."""
    shape = tile.image.shape
    planes = [*cv2.split(tile.image), *[np.zeros(shape[:2], np.uint8)] * (COUNT - 3)]
    for category in KNOWN.keys() & tile.labels.keys():
        labels = tile.labels[category]
        objects = coverage(labels.objects, shape)
        planes[KNOWN[category]] = _known(labels, objects)
        if category in TRUTH:
            planes[TRUTH[category].start] = objects
        if category == BUILDING:
            cores = coverage(labels.objects, shape, CORE_INSET_M / tile.gsd_m)
            planes[TRUTH[category].start + 1] = cores
    for category, others in APART_FROM.items():
        for other in others:
            planes[KNOWN[category]] = np.maximum(
                planes[KNOWN[category]], planes[TRUTH[other].stop - 1]
            )
    return np.asarray(cv2.merge(planes))


def _known(labels: Labels, objects: Plane) -> Plane:
    if labels.is_partial:
        reach = np.ones((2 * SPOT_MARGIN_PX + 1,) * 2, np.uint8)
        background = cv2.dilate(coverage(labels.decoys, objects.shape), reach)
    else:
        background = 255 - coverage(labels.doubtful, objects.shape)
    known: Plane = np.maximum(background, objects)
    return known
