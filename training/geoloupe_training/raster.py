"""Turns polygons into coverage planes, and masks into polygons."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Plane, Polygon

# OpenCV fills every pixel that an edge touches, which would fatten small objects.
OVERSAMPLE = 4


def coverage(polygons: Sequence[Polygon], shape: Sequence[int], inset_px: float = 0.0) -> Plane:
    """How much of each pixel, from 0 to 255, is in a polygon that is shrunk by `inset_px`."""
    height, width = shape[:2]
    if not polygons:
        return np.zeros((height, width), np.uint8)
    fine = np.zeros((height * OVERSAMPLE, width * OVERSAMPLE), np.uint8)
    rings = [np.round(p * OVERSAMPLE - 0.5).astype(np.int32) for p in polygons]
    for ring in rings:
        cv2.fillPoly(fine, [ring], (255,))
    if inset_px:
        # An image's edge cuts an object without ending it, so no rim runs along it.
        far = np.array([width, height]) * OVERSAMPLE
        edges = np.vstack([np.stack([ring, np.roll(ring, 1, 0)], 1) for ring in rings])
        on_border = ((edges < OVERSAMPLE).all(1) | (edges >= far - OVERSAMPLE - 1).all(1)).any(1)
        thickness = round(2 * inset_px * OVERSAMPLE)
        cv2.polylines(fine, list(edges[~on_border]), False, (0,), thickness)
    return np.asarray(cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA))


def outlines(mask: Plane) -> list[Polygon]:
    # Contours run through pixel centres. Tracing at twice the size halves what that shaves off.
    fine = mask.astype(np.uint8).repeat(2, 0).repeat(2, 1)
    rings, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    simple = [cv2.approxPolyDP(ring, 1.5, True)[:, 0] for ring in rings]
    return [(ring + 0.5) / 2 for ring in simple if len(ring) > 2]
