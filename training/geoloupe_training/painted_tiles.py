"""Makes the painted source: squares of real ground, with arrays and look-alikes added."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np

from .painting import paint
from .sources import PAINTED
from .spec import POOL, SOLAR
from .squares import squares
from .tiles import Tile

TILES = 2500
GSD_M = 0.2


def painted_tiles(grounds: Sequence[Tile]) -> list[Tile]:
    bare = squares(grounds, PAINTED, (SOLAR, POOL), GSD_M, TILES)
    with ProcessPoolExecutor(initializer=cv2.setNumThreads, initargs=(0,)) as pool:
        return list(pool.map(_painted, bare, range(TILES), chunksize=50))


def _painted(tile: Tile, seed: int) -> Tile:
    rng = np.random.default_rng(seed)
    for _ in range(rng.integers(1, 3)):
        paint(tile, rng)
    return tile
