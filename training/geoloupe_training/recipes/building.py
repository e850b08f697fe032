"""Buildings. A coarser scale lets the net see a whole roof."""

from .. import sources
from ..spec import BUILDING, POOL, NetSpec
from ..stage import Feed, Stage
from .heads import BUILDINGS

NET = NetSpec("building", gsd_m=0.3, heads=(BUILDINGS,))

FEEDS = (
    Feed(sources.OAM, 17, BUILDING, on_objects=0.8),
    Feed(sources.INRIA, 13, BUILDING, on_objects=0.75),
    Feed(sources.SOUTH_TYROL, 12, BUILDING, on_objects=0.65),
    Feed(sources.UK, 10, BUILDING, on_objects=0.6),
    Feed(sources.ESTONIA, 2, BUILDING, on_objects=0.6),
    Feed(sources.NAMIE, 4, BUILDING, on_objects=0.6),
    Feed(sources.CANNES, 3, BUILDING, on_objects=0.5),
    Feed(sources.CALIFORNIA, 3, BUILDING, on_objects=0.5),
    Feed(sources.PARDUBICE_SUBURB, 2, BUILDING, on_objects=0.6),
    Feed(sources.PARDUBICE_CENTRE, 1.5, BUILDING, on_objects=0.5),
    Feed(sources.MERCED, 2.5, BUILDING, on_objects=0.1),
    Feed(sources.DRAWN, 2.5, BUILDING, on_objects=0.7),
    Feed(sources.CANNES, 1.5, POOL, on_objects=1),
)

STAGE = Stage(NET, FEEDS, steps=25000, learning_rate=1.4e-3, crop_px=128, finest_m=0.25)
