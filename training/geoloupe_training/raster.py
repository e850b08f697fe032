"""Turns polygons into coverage planes."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Plane, Polygon

# OpenCV fills every pixel that an edge touches, which would fatten small objects.
OVERSAMPLE = 4


def coverage(polygons: Sequence[Polygon], size: int, inset_px: float = 0.0) -> Plane:
    """The share of each pixel inside a polygon, each polygon first shrunk by `inset_px`."""
    if not polygons:
        return np.zeros((size, size), np.float32)
    fine = np.zeros((size * OVERSAMPLE, size * OVERSAMPLE), np.uint8)
    rings = [np.round(p * OVERSAMPLE - 0.5).astype(np.int32) for p in polygons]
    for ring in rings:
        cv2.fillPoly(fine, [ring], (255,))
    if inset_px:
        cv2.polylines(fine, rings, True, (0,), round(2 * inset_px * OVERSAMPLE))
    shrunk = cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA)
    return np.asarray(shrunk, np.float32) / 255
