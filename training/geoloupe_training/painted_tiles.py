"""Makes the painted source: squares of real ground, with arrays and look-alikes added."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np

from .arrays import Random
from .painting import SIZE, paint
from .sources import DRAWN, PAINTED
from .spec import POOL, SOLAR
from .tiles import Tile

TILES = 2500
GSD_M = 0.2
COARSEST_GROUND_M = 0.3


def painted_tiles(grounds: Sequence[Tile]) -> list[Tile]:
    """Every source gives as much ground as any other."""
    by_source: dict[str, list[Tile]] = {}
    for tile in grounds:
        is_known = SOLAR in tile.labels and not tile.labels[SOLAR].is_partial
        is_large = min(tile.image.shape[:2]) * tile.gsd_m >= SIZE * GSD_M
        if is_known and is_large and tile.gsd_m <= COARSEST_GROUND_M and tile.source != DRAWN:
            by_source.setdefault(tile.source, []).append(tile)
    rng, sets = np.random.default_rng(0), list(by_source.values())
    chosen = (sets[number % len(sets)] for number in range(TILES))
    squares = [_square(tiles[rng.integers(len(tiles))], rng) for tiles in chosen]
    with ProcessPoolExecutor(initializer=cv2.setNumThreads, initargs=(0,)) as pool:
        return list(pool.map(_painted, squares, range(TILES), chunksize=50))


def _square(tile: Tile, rng: Random) -> Tile:
    side = SIZE * GSD_M / tile.gsd_m
    corner = rng.random(2) * (np.array(tile.image.shape[1::-1]) - side)
    matrix = np.column_stack([np.eye(2), -corner]) * SIZE / side
    # OpenCV counts from pixel centres, and labels from pixel corners.
    from_centres = matrix + np.array([0, 0, (SIZE / side - 1) / 2])
    image = cv2.warpAffine(tile.image, from_centres, (SIZE, SIZE), borderMode=cv2.BORDER_REFLECT)
    window = np.concatenate([corner, corner + side])
    labels = {
        category: known.warped(matrix, window)
        for category, known in tile.labels.items()
        if category in (SOLAR, POOL) and not known.is_partial
    }
    return Tile(PAINTED, tile.name, np.asarray(image), GSD_M, tile.source, labels)


def _painted(tile: Tile, seed: int) -> Tile:
    rng = np.random.default_rng(seed)
    for _ in range(rng.integers(1, 3)):
        paint(tile, rng)
    return tile
