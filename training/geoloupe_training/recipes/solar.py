"""Panels, pools and vehicles share one net: each is the others' commonest look-alike."""

from dataclasses import replace

from .. import sources
from ..spec import POOL, SOLAR, VEHICLE, NetSpec
from ..stage import Feed, Stage
from .heads import BUILDINGS, PANELS, POOLS, VEHICLES

NET = NetSpec(
    "solar",
    gsd_m=0.2,
    heads=(PANELS, POOLS, VEHICLES),
    width=64,
    auxiliary=(replace(BUILDINGS, loss_weight=0.1),),
)

FEEDS = (
    Feed(sources.CALIFORNIA, 17, SOLAR, on_objects=0.75, on_decoys=0.05),
    Feed(sources.KOREA, 13, SOLAR, on_objects=0.65, on_decoys=0.08),
    Feed(sources.SOUTH_TYROL, 9, SOLAR, on_objects=0.55, on_decoys=0.04),
    Feed(sources.UK, 7, SOLAR, on_objects=0.5, on_decoys=0.2),
    Feed(sources.BERN, 4, SOLAR, on_objects=0.7),
    Feed(sources.JIANGSU, 1.5, SOLAR, on_objects=0.5),
    Feed(sources.BARE_ROOFS, 2, SOLAR),
    Feed(sources.NAMIE, 4.5, SOLAR, on_objects=0.4, on_decoys=0.25),
    Feed(sources.CANNES, 3, SOLAR, on_objects=0.35, on_decoys=0.3),
    Feed(sources.PARDUBICE_SUBURB, 1.5, SOLAR, on_objects=0.3, on_decoys=0.2),
    Feed(sources.PARDUBICE_CENTRE, 1, SOLAR, on_objects=0.25, on_decoys=0.25),
    Feed(sources.PARDUBICE_AIRPORT, 0.5, SOLAR, on_objects=0.1, on_decoys=0.2),
    Feed(sources.BANEPA, 2, SOLAR, on_objects=0.1, on_decoys=0.2),
    Feed(sources.OAM, 1, SOLAR),
    Feed(sources.INRIA, 2, SOLAR, on_objects=0.15, on_decoys=0.2),
    Feed(sources.MERCED, 3, SOLAR, on_objects=0.05, on_decoys=0.15),
    Feed(sources.ESTONIA, 1, SOLAR, on_objects=0.3, on_decoys=0.3),
    Feed(sources.ESTONIA_COAST, 0.7, SOLAR, on_objects=0.05, on_decoys=0.2),
    Feed(sources.PAINTED, 6, SOLAR, on_objects=0.2),
    Feed(sources.FITTED, 8, SOLAR, on_objects=0.75, on_decoys=0.2),
    Feed(sources.DRAWN, 1.5, SOLAR, on_objects=0.8),
    Feed(sources.CANNES, 7, POOL, on_objects=0.85),
    Feed(sources.CALIFORNIA, 1, POOL, on_objects=0.8, on_decoys=0.1),
    Feed(sources.SOUTH_TYROL, 0.4, POOL, on_objects=0.6, on_decoys=0.2),
    Feed(sources.PARDUBICE_SUBURB, 0.5, POOL, on_objects=0.7, on_decoys=0.2),
    Feed(sources.MERCED, 0.5, POOL, on_objects=0.4, on_decoys=0.4),
    Feed(sources.DRAWN, 0.7, POOL, on_objects=0.9),
    Feed(sources.ESTONIA, 10, VEHICLE, on_objects=0.8, on_decoys=0.03),
    Feed(sources.CARS, 3, VEHICLE, on_objects=0.85),
    Feed(sources.NAMIE, 2.5, VEHICLE, on_objects=0.7, on_decoys=0.2),
    Feed(sources.MERCED, 1.2, VEHICLE, on_objects=0.8),
    Feed(sources.INRIA, 0.8, VEHICLE, on_objects=0.6),
    Feed(sources.KOREA, 0.5, VEHICLE, on_objects=0.6),
    Feed(sources.UK, 0.5, VEHICLE, on_objects=0.6),
    Feed(sources.SOUTH_TYROL, 0.4, VEHICLE, on_objects=0.6),
    Feed(sources.DRAWN, 0.8, VEHICLE, on_objects=0.7),
)

STAGE = Stage(NET, FEEDS, steps=52000, learning_rate=1e-3)
