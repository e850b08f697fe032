"""Buildings. A coarser scale and a larger crop let the net see a whole roof."""

from dataclasses import replace

from .. import sources
from ..spec import BUILDING, LARGE, POOL, NetSpec, Shape
from ..stage import Feed, Stage
from .heads import BUILDINGS

PARTNER_SHAPE = replace(LARGE, learning_rate=2e-3, backbone_pace=0.15)
PARTNER = NetSpec("building_partner", gsd_m=0.25, heads=(BUILDINGS,), shape=PARTNER_SHAPE)
NET = replace(PARTNER, name="building", shape=Shape(learning_rate=1.4e-3), partner=PARTNER.file)

FEEDS = (
    Feed(sources.OAM, 12, BUILDING, on_objects=0.8),
    Feed(sources.INRIA, 19, BUILDING, on_objects=0.75),
    Feed(sources.SOUTH_TYROL, 12, BUILDING, on_objects=0.6),
    Feed(sources.UK, 9, BUILDING, on_objects=0.6),
    Feed(sources.BANEPA, 12, BUILDING, on_objects=0.95),
    Feed(sources.CROWDED, 9, BUILDING, on_objects=0.9),
    Feed(sources.KOREA, 4, BUILDING, on_objects=0.7),
    Feed(sources.ESTONIA, 1.5, BUILDING, on_objects=0.6),
    Feed(sources.ESTONIA_COAST, 0.3, BUILDING, on_objects=0.2),
    Feed(sources.NAMIE, 4, BUILDING, on_objects=0.75),
    Feed(sources.CANNES, 3, BUILDING, on_objects=0.6),
    Feed(sources.CALIFORNIA, 3, BUILDING, on_objects=0.6),
    Feed(sources.PARDUBICE_SUBURB, 2, BUILDING, on_objects=0.8),
    Feed(sources.PARDUBICE_CENTRE, 1.5, BUILDING, on_objects=0.8),
    Feed(sources.MERCED, 5, BUILDING, on_objects=0.5),
    Feed(sources.DRAWN, 2.5, BUILDING, on_objects=0.7),
    Feed(sources.CANNES, 1, POOL, on_objects=1),
)

STAGE = Stage((NET,), FEEDS, steps=18000, crop_px=160, finest_m=0.22)
PARTNER_STAGE = replace(STAGE, nets=(PARTNER,), steps=9000, crops=8)
