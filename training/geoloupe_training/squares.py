"""Cuts squares of real ground for things to be painted on."""

from collections.abc import Sequence

import cv2
import numpy as np

from .affine import from_centres
from .arrays import Random
from .canvas import SIZE
from .sources import DRAWN
from .tiles import Tile

COARSEST_GROUND_M = 0.3


def squares(
    grounds: Sequence[Tile], source: str, categories: Sequence[str], gsd_m: float, count: int
) -> list[Tile]:
    """From tiles where the first category is wholly known. Every source gives as many."""
    by_source: dict[str, list[Tile]] = {}
    for tile in grounds:
        is_known = categories[0] in tile.labels and not tile.labels[categories[0]].is_partial
        is_large = min(tile.image.shape[:2]) * tile.gsd_m >= SIZE * gsd_m
        if is_known and is_large and tile.gsd_m <= COARSEST_GROUND_M and tile.source != DRAWN:
            by_source.setdefault(tile.source, []).append(tile)
    rng, sets = np.random.default_rng(0), list(by_source.values())
    chosen = (sets[number % len(sets)] for number in range(count))
    return [_square(t[rng.integers(len(t))], source, categories, gsd_m, rng) for t in chosen]


def _square(tile: Tile, source: str, categories: Sequence[str], gsd_m: float, rng: Random) -> Tile:
    side = SIZE * gsd_m / tile.gsd_m
    corner = rng.random(2) * (np.array(tile.image.shape[1::-1]) - side)
    matrix = np.column_stack([np.eye(2), -corner]) * SIZE / side
    image = cv2.warpAffine(
        tile.image, from_centres(matrix), (SIZE, SIZE), borderMode=cv2.BORDER_REFLECT
    )
    window = np.concatenate([corner, corner + side])
    labels = {
        category: known.warped(matrix, window)
        for category, known in tile.labels.items()
        if category in categories and not known.is_partial
    }
    return Tile(source, tile.name, np.asarray(image), gsd_m, tile.source, labels)
