"""Trees. Most labels are points, so a box says little about the crown's size."""

from .. import sources
from ..spec import LARGE, TREE, NetSpec
from ..stage import Feed, Stage
from .heads import TREES
from .unlabelled import unlabelled

NET = NetSpec("tree", gsd_m=0.45, heads=(TREES,), shape=LARGE)

FEEDS = (
    Feed(sources.NAIP_TREES, 50, TREE, on_objects=0.65),
    Feed(sources.OAM, 15, TREE, on_objects=0.7),
    Feed(sources.CALIFORNIA, 8, TREE, on_objects=0.6),
    Feed(sources.CANNES, 5, TREE, on_objects=0.6),
    Feed(sources.MERCED, 4, TREE, on_objects=0.6),
    Feed(sources.INRIA, 3.5, TREE, on_objects=0.6),
    Feed(sources.BANEPA, 2.5, TREE, on_objects=0.5),
    Feed(sources.NAMIE, 1.5, TREE, on_objects=0.4),
    Feed(sources.PARDUBICE_SUBURB, 1, TREE, on_objects=0.5),
    Feed(sources.SOUTH_TYROL, 2, TREE, on_objects=0.5),
    Feed(sources.UK, 1.5, TREE, on_objects=0.6),
    Feed(sources.KOREA, 1, TREE, on_objects=0.5),
    Feed(sources.DRAWN, 4, TREE, on_objects=0.8),
)

STAGE = Stage(
    (NET,),
    (*FEEDS, *unlabelled(60), Feed(sources.OAM, 10)),
    steps=2300,
    teacher_steps=1900,
    earlier=(NET,),
    crops=64,
    finest_m=0.36,
)
