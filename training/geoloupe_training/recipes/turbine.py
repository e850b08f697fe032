"""Wind turbines. Their set shows only farmland, so towns and industry come in as negatives."""

from dataclasses import replace

from .. import sources
from ..spec import TURBINE, Head, NetSpec
from ..stage import Feed, Lesson, Stage

NET = NetSpec(
    "turbine", gsd_m=1.5, heads=(Head(TURBINE, "centres", threshold=0.35, max_gsd_m=2.0),)
)

SHARE_WITHOUT_TURBINES = {
    sources.NAMIE: 8,
    sources.BANEPA: 3,
    sources.PARDUBICE_SUBURB: 7,
    sources.PARDUBICE_CENTRE: 4,
    sources.PARDUBICE_AIRPORT: 7,
    sources.NAIP_TREES: 6,
    sources.OAM: 3,
    sources.DRAWN: 2,
}

BOXES = Stage(
    "turbine-1",
    NET,
    steps=100,
    learning_rate=1.5e-3,
    feeds=(
        Feed(sources.NAIP_TURBINES, 60, TURBINE, on_objects=0.75, on_decoys=0.05),
        *(
            Feed(source, share, TURBINE, on_decoys=0.4, free_of=(TURBINE,))
            for source, share in SHARE_WITHOUT_TURBINES.items()
        ),
    ),
)

HARD_NEGATIVES = replace(
    BOXES,
    name="turbine-2",
    steps=400,
    learning_rate=7e-4,
    start_from=BOXES.name,
    lessons=tuple(Lesson(BOXES.name, source, (TURBINE,)) for source in SHARE_WITHOUT_TURBINES),
)

STAGES = (BOXES, HARD_NEGATIVES)
