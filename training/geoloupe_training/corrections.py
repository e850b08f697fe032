"""Turns a public set's labels into what training needs."""

import numpy as np

from . import sources
from .pool_outlines import outlined
from .spec import BUILDING, POOL, SOLAR, TURBINE, VEHICLE
from .tiles import Labels, Tile

MISLABELLED_GROUPS = {"11ska475860", "10sfh510030"}
"""California scenes where shade houses and stacked goods are labelled as panels."""
MISLABELLED_FROM_M = 12.0
"""Shorter outlines in those scenes may be true, so they count neither way."""

ABSENT = {
    sources.BANEPA: (POOL,),
    sources.CARS: (SOLAR, POOL),
    sources.ESTONIA: (POOL,),
    sources.JIANGSU: (POOL,),
    sources.KOREA: (POOL,),
    sources.NAMIE: (POOL,),
    sources.OAM: (SOLAR, POOL),
    sources.UK: (POOL,),
}
"""Categories that a source is not labelled for, but is taken to lack."""
ABSENT_IN_MERCED = {
    "agricultural": (SOLAR, POOL, VEHICLE, BUILDING),
    "beach": (SOLAR, POOL, VEHICLE, BUILDING),
    "chaparral": (SOLAR, POOL, VEHICLE, BUILDING),
    "forest": (SOLAR, POOL, VEHICLE, BUILDING),
    "runway": (SOLAR, POOL, VEHICLE, BUILDING),
    "harbor": (SOLAR, POOL, VEHICLE),
    "airplane": (SOLAR, POOL),
    "freeway": (SOLAR, POOL),
    "overpass": (SOLAR, POOL),
    "parkinglot": (SOLAR, POOL),
}
LOOK_ALIKES = {"skylight": SOLAR, "boat": VEHICLE}


def correct(tile: Tile) -> None:
    labels = tile.labels
    if tile.source == sources.CANNES:
        labels[POOL] = outlined(tile.image, labels[POOL])
    elif tile.source == sources.CALIFORNIA and tile.group in MISLABELLED_GROUPS:
        given, labels[SOLAR] = labels[SOLAR], Labels()
        for shape in given.objects:
            is_long = np.ptp(shape, axis=0).max() * tile.gsd_m >= MISLABELLED_FROM_M
            (labels[SOLAR].decoys if is_long else labels[SOLAR].doubtful).append(shape)
    for name, category in LOOK_ALIKES.items():
        if name in labels:
            labels[category].decoys += labels.pop(name).objects
    absent = ABSENT.get(tile.source, ())
    if tile.source == sources.MERCED:
        absent = ABSENT_IN_MERCED.get(tile.group.split("_")[0], ())
    for category in (*absent, TURBINE):
        labels.setdefault(category, Labels())
