"""Turns polygons into coverage planes, and masks into polygons."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Plane, Polygon

# OpenCV fills every pixel that an edge touches, which would fatten small objects.
OVERSAMPLE = 4
SAME_OBJECT_OVERLAP = 0.2
"""An outline that lies this much in larger ones repeats them, as SAM's do for slanted boxes."""


def coverage(polygons: Sequence[Polygon], shape: Sequence[int], inset_px: float = 0.0) -> Plane:
    """How much of each pixel, from 0 to 255, is in a polygon that is shrunk by `inset_px`."""
    height, width = shape[:2]
    if not polygons:
        return np.zeros((height, width), np.uint8)
    fine = np.zeros((height * OVERSAMPLE, width * OVERSAMPLE), np.uint8)
    rings = [_fine_ring(polygon) for polygon in polygons]
    for ring in rings:
        cv2.fillPoly(fine, [ring], (255,))
    if inset_px:
        # An image's edge cuts an object without ending it, so no rim runs along it.
        far = np.array([width, height]) * OVERSAMPLE
        edges = np.vstack([np.stack([ring, np.roll(ring, 1, 0)], 1) for ring in rings])
        on_border = ((edges < OVERSAMPLE).all(1) | (edges >= far - OVERSAMPLE - 1).all(1)).any(1)
        thickness = round(2 * inset_px * OVERSAMPLE)
        cv2.polylines(fine, list(edges[~on_border]), False, (0,), thickness)
    return _reduced(fine)


def seams(polygons: Sequence[Polygon], shape: Sequence[int], reach_px: float) -> Plane:
    """How much of each pixel, from 0 to 255, is within `reach_px` of two polygons or more."""
    height, width = shape[:2]
    if len(polygons) < 2:
        return np.zeros((height, width), np.uint8)
    counts, taken = np.zeros((2, height * OVERSAMPLE, width * OVERSAMPLE), np.uint8)
    reach = round(reach_px * OVERSAMPLE)
    for polygon in sorted(polygons, key=lambda p: -cv2.contourArea(p.astype(np.float32))):
        ring = _fine_ring(polygon)
        low, high = (ring.min(0) - reach).clip(0), (ring.max(0) + reach + 1).clip(0)
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        if not counts[window].size:
            continue
        filled = cv2.fillPoly(np.zeros(counts[window].shape, np.uint8), [ring - low], (1,))
        is_repeated = (filled & taken[window]).sum() > SAME_OBJECT_OVERLAP * filled.sum()
        taken[window] |= filled
        if not is_repeated:
            counts[window] += cv2.polylines(filled, [ring - low], True, (1,), 2 * reach)
    return _reduced((counts > 1).astype(np.uint8) * 255)


def _fine_ring(polygon: Polygon) -> Plane:
    ring: Plane = np.round(polygon * OVERSAMPLE - 0.5).astype(np.int32)
    return ring


def _reduced(fine: Plane) -> Plane:
    height, width = (side // OVERSAMPLE for side in fine.shape)
    return np.asarray(cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA))


def outlines(mask: Plane) -> list[Polygon]:
    # Contours run through pixel centres. Tracing at twice the size halves what that shaves off.
    fine = mask.astype(np.uint8).repeat(2, 0).repeat(2, 1)
    rings, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    simple = [cv2.approxPolyDP(ring, 1.5, True)[:, 0] for ring in rings]
    return [(ring + 0.5) / 2 for ring in simple if len(ring) > 2]
