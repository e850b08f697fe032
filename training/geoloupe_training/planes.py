"""A tile and its labels as byte planes, which are turned and scaled together."""

from collections.abc import Collection

import cv2
import numpy as np

from .arrays import Plane
from .raster import coverage, seams
from .spec import BUILDING, POOL, SOLAR, TREE, TURBINE, VEHICLE
from .tiles import Labels, Tile

COUNT = 15
"""Red, green and blue come first."""
TRUTH = {SOLAR: slice(3, 4), POOL: slice(4, 5), BUILDING: slice(5, 7)}
"""The masks. A second plane holds each object's core, which keeps neighbours apart."""
SEAMS = {SOLAR: 7, BUILDING: 8}
"""Where two objects touch, or nearly do."""
KNOWN = {SOLAR: 9, POOL: 10, BUILDING: 11, VEHICLE: 12, TREE: 13, TURBINE: 14}
"""Where a category's labels can be trusted."""

APART_FROM = {
    SOLAR: (POOL,),
    POOL: (SOLAR, BUILDING),
    BUILDING: (POOL,),
    VEHICLE: (SOLAR, POOL, BUILDING),
    TREE: (POOL, BUILDING),
}
"""A set that outlines one category also says where these others are not."""

SEAM_REACH_M = {SOLAR: 0.6, BUILDING: 1.0}
ARRAY_GAP_M = 0.6
"""Touching arrays are parted by this much, or a mask could never tell them apart."""
CORE_INSET_M = 0.5
SPOT_MARGIN_PX = 2


def needed_for(categories: Collection[str]) -> list[int]:
    """The planes that these categories are learned from, in order."""
    masks = [i for c in categories if c in TRUTH for i in range(COUNT)[TRUTH[c]]]
    others = [table[c] for table in (SEAMS, KNOWN) for c in categories if c in table]
    return [0, 1, 2, *sorted(masks + others)]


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
        if category in SEAMS:
            reach_px = SEAM_REACH_M[category] / tile.gsd_m
            planes[SEAMS[category]] = seams(labels.objects, shape, reach_px)
        if category == SOLAR:
            gaps = seams(labels.objects, shape, ARRAY_GAP_M / 2 / tile.gsd_m)
            planes[TRUTH[category].start] = np.minimum(objects, 255 - gaps)
        if category == BUILDING:
            shrunk = coverage(labels.objects, shape, CORE_INSET_M / tile.gsd_m)
            planes[TRUTH[category].start + 1] = np.minimum(shrunk, 255 - planes[SEAMS[category]])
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
