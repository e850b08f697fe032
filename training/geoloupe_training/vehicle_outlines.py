"""Fits a turned outline inside a vehicle's upright box, so that crops can turn by any angle."""

import cv2
import numpy as np

from .arrays import Boxes, Image, Polygon

LENGTH_TO_WIDTH = 2.2
"""Decides the shape near 45 degrees, where the box alone cannot."""

# A unit rectangle with its corners cut, as x along the vehicle and y across it.
_SIDE = np.array([[-0.5, -0.3], [-0.42, -0.5], [0.42, -0.5], [0.5, -0.3]])
BODY = np.vstack([_SIDE, -_SIDE])


def turned(image: Image, box: Boxes) -> Polygon:
    """An outline whose upright bounds are exactly `box`."""
    sides = box[2:] - box[:2]
    heading = _heading(image, box)
    cos, sin = np.cos(heading), np.sin(heading)
    equations = np.array(
        [[abs(cos), abs(sin)], [abs(sin), abs(cos)], [0.1, -0.1 * LENGTH_TO_WIDTH]]
    )
    size = np.linalg.lstsq(equations, [*sides, 0])[0]
    body = (BODY * np.maximum(size, 0.2 * size.max())) @ np.array([[cos, sin], [-sin, cos]])
    outline: Polygon = body / np.ptp(body, axis=0) * sides + (box[:2] + box[2:]) / 2
    return outline


def _heading(image: Image, box: Boxes) -> float:
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    patch = image[top : bottom + 1, left : right + 1].mean(2, dtype=np.float32)
    if min(patch.shape) < 4:
        return 0.0 if right - left > bottom - top else np.pi / 2
    gradient = cv2.Scharr(patch, -1, 1, 0) + 1j * cv2.Scharr(patch, -1, 0, 1)
    window = np.outer(np.hanning(patch.shape[0]), np.hanning(patch.shape[1]))
    strength, angle = np.abs(gradient) * np.sqrt(window), np.angle(gradient)
    # Flanks and windscreens are square to each other, so they agree on the angle up to 90°.
    first = float(np.angle((strength * np.exp(4j * angle)).sum())) / 4
    options = (first, first + np.pi / 2)
    ratio = patch.shape[1] / patch.shape[0]
    if max(ratio, 1 / ratio) > 1.2:
        return options[0] if ratio > 1 else options[1]
    # In a square box, the long flanks hold most of the edges.
    return max(options, key=lambda a: float((strength * np.sin(angle - a) ** 2).sum()))
