"""A surface to paint made-up things on."""

import cv2
import numpy as np

from .affine import turn
from .arrays import Image, Plane, Polygon, Random, Vector
from .boxes import corners

SIZE = 192
"""The side of a painted tile, in pixels."""
OVERSAMPLE = 3
SHADE = (12, 20, 30)


class Canvas:
    """A turned drawing surface in metres, with its origin near the tile's middle."""

    def __init__(self, gsd_m: float, rng: Random) -> None:
        self.rng = rng
        self.height_m = 0.4
        """Of the tallest thing drawn, which sets the length of the shadow."""
        angle = rng.uniform(0, 2 * np.pi)
        self.linear = turn(angle) * [1, rng.uniform(0.8, 1)] * rng.uniform(0.8, 1.25) / gsd_m
        self.origin = rng.uniform(0.2, 0.8, 2) * SIZE
        self.pixels = np.zeros((SIZE * OVERSAMPLE, SIZE * OVERSAMPLE, 4), np.uint8)

    def rectangle(self, low: Vector, size: Vector, colour: Vector) -> Polygon:
        shape: Polygon = corners(*low, *(low + size)) @ self.linear.T + self.origin
        ring = np.round((shape * OVERSAMPLE - 0.5) * 16).astype(np.int32)
        cv2.fillConvexPoly(self.pixels, ring, (*colour.clip(0, 255).tolist(), 255), shift=4)
        return shape

    def ribs(self, low: Vector, size: Vector, pitch: float, colour: Vector) -> None:
        for x in np.arange(0, size[0], pitch):
            self.rectangle(low + np.array([x, 0]), np.array([0.03, size[1]]), colour)

    def finish(self, mottle: float) -> tuple[Image, Plane]:
        small = cv2.resize(self.pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
        soft = cv2.GaussianBlur(small.astype(np.float32), (0, 0), self.rng.uniform(0.45, 0.9))
        alpha = soft[..., 3] / 255
        light = 1 + mottle * clouds(self.rng, 48) + 0.08 * clouds(self.rng, 6)
        grain = self.rng.normal(0, 1.5, (SIZE, SIZE, 1))
        return soft[..., :3] * (light / np.maximum(alpha, 0.01))[..., None] + grain, alpha


def blend(under: Image, over: Image, alpha: Plane) -> Image:
    mixed: Image = under + (over.astype(np.float32) - under) * alpha[..., None]
    return mixed.clip(0, 255).astype(np.uint8)


def clouds(rng: Random, cells: int) -> Plane:
    noise = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(noise, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC))
