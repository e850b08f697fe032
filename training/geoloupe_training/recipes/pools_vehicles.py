"""Pools and vehicles share one net. Panels and blue roofs are fed to it as their look-alikes."""

from dataclasses import replace

from .. import sources
from ..spec import LARGE, POOL, SOLAR, VEHICLE, NetSpec, Shape
from ..stage import Feed, Stage
from .heads import POOLS, VEHICLES

SHAPE = Shape(width=64, learning_rate=6e-4)
PARTNER_SHAPE = replace(LARGE, learning_rate=2e-3, backbone_pace=0.12)
NET = NetSpec("pools_vehicles", gsd_m=0.2, heads=(POOLS, VEHICLES), shape=SHAPE)
PARTNER = NetSpec(
    "vehicle_partner", NET.gsd_m, (replace(VEHICLES, loss_weight=1.0),), PARTNER_SHAPE
)
POOLS_NET = replace(NET, heads=(POOLS,))
VEHICLES_NET = replace(NET, heads=(VEHICLES,), partner=PARTNER.file)
"""The manifest lists the net once for each head, since a partner helps only vehicles."""

POOL_FEEDS = (
    Feed(sources.CANNES, 22, POOL, on_objects=0.75),
    Feed(sources.CALIFORNIA, 6, POOL, on_objects=0.6),
    Feed(sources.SOUTH_TYROL, 1, POOL, on_objects=0.6, on_decoys=0.2),
    Feed(sources.INRIA, 1.5, POOL, on_objects=0.6, on_decoys=0.3),
    Feed(sources.MERCED, 2, POOL, on_objects=0.3, on_decoys=0.3),
    Feed(sources.NAMIE, 1.5, POOL),
    Feed(sources.BANEPA, 2, POOL),
    Feed(sources.OAM, 1, POOL),
    Feed(sources.PAINTED, 5, POOL),
    Feed(sources.DRAWN, 1.5, POOL, on_objects=0.8),
    Feed(sources.KOREA, 3, SOLAR, on_objects=0.4),
    Feed(sources.CALIFORNIA, 2, SOLAR, on_objects=1),
)
VEHICLE_FEEDS = (
    Feed(sources.ESTONIA, 26, VEHICLE, on_objects=0.65, on_decoys=0.15),
    Feed(sources.CARS, 7, VEHICLE, on_objects=0.8),
    Feed(sources.NAMIE, 6, VEHICLE, on_objects=0.6, on_decoys=0.2),
    Feed(sources.MERCED, 3.5, VEHICLE, on_objects=0.6, on_decoys=0.1),
    Feed(sources.INRIA, 2, VEHICLE, on_objects=0.5),
    Feed(sources.BERN, 2, VEHICLE, on_objects=0.3, on_decoys=0.2),
    Feed(sources.KOREA, 1.5, VEHICLE, on_objects=0.5),
    Feed(sources.UK, 1.5, VEHICLE, on_objects=0.5),
    Feed(sources.CANNES, 1, VEHICLE, on_objects=0.6),
    Feed(sources.CALIFORNIA, 1, VEHICLE, on_objects=0.5),
    Feed(sources.SOUTH_TYROL, 1, VEHICLE, on_objects=0.5),
    Feed(sources.BANEPA, 0.7, VEHICLE, on_objects=0.3),
    Feed(sources.DRAWN, 2, VEHICLE, on_objects=0.7),
)

STAGE = Stage((NET,), POOL_FEEDS + VEHICLE_FEEDS, steps=12000)
PARTNER_FEEDS = (*VEHICLE_FEEDS, Feed(sources.CALIFORNIA, 1, SOLAR, on_objects=1))
PARTNER_STAGE = Stage((PARTNER,), PARTNER_FEEDS, steps=9000)
