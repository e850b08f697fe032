"""Axis-aligned box geometry."""

from collections.abc import Sequence

import numpy as np

from .arrays import Boxes, Plane, Polygon, Vector


def bounds(polygons: Sequence[Polygon]) -> Boxes:
    return np.array([[*p.min(0), *p.max(0)] for p in polygons], np.float32).reshape(-1, 4)


def corners(left: float, top: float, right: float, bottom: float) -> Polygon:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def ellipse(left: float, top: float, right: float, bottom: float) -> Polygon:
    angles = np.arange(12) * np.pi / 6
    unit = (np.column_stack([np.cos(angles), np.sin(angles)]) + 1) / 2
    points: Polygon = unit * [right - left, bottom - top] + [left, top]
    return points


def centres(boxes: Boxes) -> Polygon:
    points: Polygon = (boxes[:, :2] + boxes[:, 2:]) / 2
    return points


def thickness(boxes: Boxes) -> Vector:
    shorter_side: Vector = (boxes[:, 2:] - boxes[:, :2]).min(1)
    return shorter_side


def iou(first: Boxes, second: Boxes) -> Plane:
    """Intersection over union of every pair, as [first, second]."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    shared = np.clip(high - low, 0, None).prod(2)
    areas = [(b[:, 2:] - b[:, :2]).prod(1) for b in (first, second)]
    ratio: Plane = shared / np.maximum(areas[0][:, None] + areas[1][None] - shared, 1e-9)
    return ratio
