"""Changes resolution as the app does: antialiased when shrinking, bilinear when enlarging."""

from dataclasses import replace

import cv2
import numpy as np

from .arrays import Image
from .tiles import Tile


def resize(image: Image, factor: float) -> Image:
    size = [max(1, round(side * factor)) for side in image.shape[1::-1]]
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size, interpolation=method))


def no_finer_than(tile: Tile, gsd_m: float) -> Tile:
    if tile.gsd_m >= gsd_m:
        return tile
    factor = tile.gsd_m / gsd_m
    matrix = np.eye(2, 3) * factor
    labels = {name: known.warped(matrix) for name, known in tile.labels.items()}
    return replace(tile, image=resize(tile.image, factor), gsd_m=gsd_m, labels=labels)
