"""Trees. The public labels are points, so a box says little about the crown's size."""

from dataclasses import replace

from .. import sources
from ..spec import TREE, Head, NetSpec
from ..stage import Feed, Stage

NET = NetSpec(
    "tree",
    gsd_m=0.5,
    heads=(Head(TREE, "centres", threshold=0.33, max_gsd_m=1.0, vagueness_m=2.0),),
)

POINTS = Stage(
    "tree-1",
    NET,
    steps=400,
    learning_rate=1.5e-3,
    start_from="building-1",
    feeds=(
        Feed(sources.NAIP_TREES, 78, TREE, on_objects=0.65),
        Feed(sources.NAMIE, 5, TREE, on_objects=0.4),
        Feed(sources.CANNES, 4, TREE, on_objects=0.5),
        Feed(sources.CALIFORNIA, 4, TREE, on_objects=0.5),
        Feed(sources.PARDUBICE_SUBURB, 3, TREE, on_objects=0.5),
        Feed(sources.OAM, 2, TREE, on_objects=0.5),
        Feed(sources.DRAWN, 4, TREE, on_objects=0.8),
    ),
    hue_spread=0.2,
)

LONGER = replace(POINTS, name="tree-2", steps=2600, learning_rate=1.2e-3, start_from=POINTS.name)

LONGEST = replace(LONGER, name="tree-3", steps=3000, learning_rate=8e-4, start_from=LONGER.name)

STAGES = (POINTS, LONGER, LONGEST)
