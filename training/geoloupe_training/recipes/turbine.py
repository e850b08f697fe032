"""Wind turbines. Their set shows only farmland, so towns and industry come in as negatives."""

from .. import sources
from ..spec import TURBINE, NetSpec, Shape
from ..stage import Feed, Stage
from .heads import TURBINES

NET = NetSpec("turbine", gsd_m=1.5, heads=(TURBINES,), shape=Shape(in_integers=False))
"""At this resolution a sweep is fast without any rounding."""

SHARE_WITHOUT_TURBINES = {
    sources.NAMIE: 5,
    sources.BANEPA: 3,
    sources.PARDUBICE_SUBURB: 7,
    sources.PARDUBICE_CENTRE: 4,
    sources.PARDUBICE_AIRPORT: 7,
    sources.NAIP_TREES: 5,
    sources.ESTONIA_COAST: 5,
    sources.MERCED: 3,
    sources.OAM: 2,
    sources.DRAWN: 2,
}

FEEDS = (
    Feed(sources.NAIP_TURBINES, 50, TURBINE, on_objects=0.7),
    *(Feed(source, share, TURBINE) for source, share in SHARE_WITHOUT_TURBINES.items()),
)

STAGE = Stage((NET,), FEEDS, steps=500, slanted=0, finest_m=1.0)
