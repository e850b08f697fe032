"""Reads the open scenes that may be trained on. Mashiki is not one: it is kept for acceptance.

The test images of `oam-buildings` all lie outside the Banepa scene.
"""

from pathlib import Path

from .coco import read_image
from .tiles import Tile

SCENE_GSD_M = {
    "namie-town": 0.24,
    "pardubice-suburb-refinery": 0.47,
    "pardubice-airport": 0.47,
    "pardubice-centre": 0.47,
    "banepa-town": 0.26,
}


def read_scene(data: Path, name: str) -> Tile:
    return Tile(name, read_image(data / "scenes" / f"{name}.tif"), SCENE_GSD_M[name], name, {})
