"""Buildings, with a second channel of cores that splits touching roofs."""

from dataclasses import replace

from .. import sources
from ..spec import BUILDING, Head, NetSpec
from ..stage import Feed, Stage

NET = NetSpec(
    "building",
    gsd_m=0.35,
    heads=(
        Head(BUILDING, "mask", threshold=0.7, max_gsd_m=0.8, min_area_m2=8.0, core_inset_m=0.9),
    ),
)

OUTLINES = Stage(
    "building-1",
    NET,
    steps=1200,
    learning_rate=1.5e-3,
    start_from="solar-1",
    feeds=(
        Feed(sources.OAM, 28, BUILDING, on_objects=0.75, group="banepa"),
        Feed(sources.OAM, 20, BUILDING, on_objects=0.8, group="zanzibar"),
        Feed(sources.NAMIE, 14, BUILDING, on_objects=0.5),
        Feed(sources.CANNES, 8, BUILDING, on_objects=0.5),
        Feed(sources.CALIFORNIA, 10, BUILDING, on_objects=0.5),
        Feed(sources.PARDUBICE_SUBURB, 7, BUILDING, on_objects=0.6),
        Feed(sources.NAIP_TREES, 4, BUILDING, on_objects=0.3),
        Feed(sources.CARS, 2, BUILDING, pasted=0.4, free_of=(BUILDING,), group="minsk_a"),
        Feed(sources.NAIP_TURBINES, 3, BUILDING, pasted=0.4, free_of=(BUILDING,), zoom=0.6),
        Feed(sources.DRAWN, 4, BUILDING, on_objects=0.7),
    ),
    donors=(Feed(sources.NAMIE, 1, BUILDING, on_objects=1),),
    painted=0.3,
    hue_spread=0.4,
)

LONGER = replace(
    OUTLINES,
    name="building-2",
    steps=1000,
    learning_rate=6e-4,
    start_from=OUTLINES.name,
    feeds=(
        Feed(sources.OAM, 27, BUILDING, on_objects=0.8, group="banepa"),
        Feed(sources.OAM, 19, BUILDING, on_objects=0.85, group="zanzibar"),
        Feed(sources.NAMIE, 17, BUILDING, on_objects=0.5),
        Feed(sources.CANNES, 8, BUILDING, on_objects=0.5),
        Feed(sources.CALIFORNIA, 10, BUILDING, on_objects=0.5),
        Feed(sources.PARDUBICE_SUBURB, 6, BUILDING, on_objects=0.6),
        Feed(sources.PARDUBICE_CENTRE, 4, BUILDING, on_objects=0.3),
        Feed(sources.NAIP_TREES, 2, BUILDING, on_objects=0.3),
        Feed(sources.CARS, 1, BUILDING, pasted=0.4, free_of=(BUILDING,), group="minsk_a"),
        Feed(sources.NAIP_TURBINES, 2, BUILDING, pasted=0.4, free_of=(BUILDING,), zoom=0.6),
        Feed(sources.DRAWN, 4, BUILDING, on_objects=0.8),
    ),
)

STAGES = (OUTLINES, LONGER)
