"""Cuts a turned, scaled training crop out of a tile."""

from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Image, Plane, Polygon, Random
from .boxes import corners
from .raster import coverage
from .tiles import Labels, Tile

SIZE = 96
"""A crop's side in pixels."""


@dataclass
class Crop:
    image: Image
    labels: dict[str, Labels]
    inside: Plane
    """1 where the pixels come from the tile, 0 where they are mirrored padding."""


def cut(tile: Tile, focus: Polygon, gsd_m: float, any_angle: bool, rng: Random) -> Crop:
    """A crop at `gsd_m` that shows the point `focus`. Boxes survive only near-quarter turns."""
    angle = rng.integers(4) * np.pi / 2
    angle += rng.uniform(0, np.pi / 2) if any_angle else rng.normal(0, 0.03)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    stretch = np.exp(rng.normal(0, 0.05, 2)) * [rng.choice([-1, 1]), 1]
    linear = stretch[:, None] * turn * tile.gsd_m / gsd_m

    extent = np.array(tile.image.shape[1::-1], float)
    reach = SIZE / 2 * gsd_m / tile.gsd_m
    margin = np.minimum(reach * 0.9, extent / 2)
    centre = np.clip(focus + rng.uniform(-0.7, 0.7, 2) * reach, margin, extent - margin)
    matrix = np.column_stack([linear, SIZE / 2 - linear @ centre])

    # OpenCV counts from pixel centres, and labels from pixel corners.
    from_centres = np.column_stack([linear, matrix[:, 2] + linear.sum(1) / 2 - 0.5])
    image = cv2.warpAffine(tile.image, from_centres, (SIZE, SIZE), borderMode=cv2.BORDER_REFLECT)
    window = np.concatenate([centre - 1.6 * reach, centre + 1.6 * reach])
    labels = {name: known.warped(matrix, window) for name, known in tile.labels.items()}
    frame = corners(0, 0, extent[0], extent[1]) @ linear.T + matrix[:, 2]
    return Crop(np.asarray(image), labels, coverage([frame], SIZE))
