"""Reads the open scenes that may be trained on. Mashiki is not one: it is kept for acceptance.

The test images of `oam-buildings` all lie outside the Banepa scene.
"""

from pathlib import Path

from .coco import read_image
from .sources import BANEPA, NAMIE, PARDUBICE_AIRPORT, PARDUBICE_CENTRE, PARDUBICE_SUBURB
from .tiles import Tile

SCENE_GSD_M = {
    NAMIE: 0.24,
    PARDUBICE_SUBURB: 0.47,
    PARDUBICE_AIRPORT: 0.47,
    PARDUBICE_CENTRE: 0.47,
    BANEPA: 0.26,
}
TILE_PX = 512


def read_scene(data: Path, name: str) -> list[Tile]:
    """The scene in squares, each named for the x and y of its top-left pixel."""
    image, tiles = read_image(data / "scenes" / f"{name}.tif"), []
    for y in range(0, image.shape[0], TILE_PX):
        for x in range(0, image.shape[1], TILE_PX):
            square = image[y : y + TILE_PX, x : x + TILE_PX].copy()
            tiles.append(Tile(name, f"{x}_{y}", square, SCENE_GSD_M[name], name, {}))
    return tiles
