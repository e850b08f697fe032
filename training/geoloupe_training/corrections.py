"""Turns a public set's labels into what training needs."""

import numpy as np

from .pool_outlines import outlined
from .sources import CALIFORNIA, CANNES, CARS
from .spec import POOL, SOLAR, VEHICLE
from .tiles import Labels, Tile
from .vehicle_outlines import turned

MISLABELLED_GROUPS = {"11ska475860", "10sfh510030"}
"""California scenes where shade houses and stacked goods are labelled as panels."""
MISLABELLED_FROM_M = 12.0
"""Shorter outlines in those scenes may be true, so they count neither way."""


def correct(source: str, tile: Tile) -> None:
    if source == CARS:
        tile.labels[VEHICLE] = Labels([turned(tile.image, b) for b in tile.labels[VEHICLE].boxes])
    elif source == CANNES:
        tile.labels[POOL] = outlined(tile.image, tile.labels[POOL])
    elif source == CALIFORNIA and tile.group in MISLABELLED_GROUPS:
        labels = Labels()
        for shape in tile.labels[SOLAR].objects:
            is_long = np.ptp(shape, axis=0).max() * tile.gsd_m >= MISLABELLED_FROM_M
            (labels.decoys if is_long else labels.doubtful).append(shape)
        tile.labels[SOLAR] = labels
