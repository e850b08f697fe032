"""The nets, and the stages that train them."""

from dataclasses import replace

from .spec import BUILDING, POOL, SOLAR, TREE, TURBINE, VEHICLE, Head, NetSpec
from .stage import Feed, Stage

SOLAR_NET = NetSpec(
    "solar",
    0.2,
    (
        Head(SOLAR, "mask", 0.7, 0.6, min_area_m2=2.0),
        Head(POOL, "mask", 0.8, 0.6, min_area_m2=4.0, loss_weight=0.4),
        Head(VEHICLE, "centres", 0.35, 0.35, loss_weight=0.5),
    ),
    width=64,
)
BUILDING_NET = NetSpec(
    "building", 0.35, (Head(BUILDING, "mask", 0.7, 0.8, min_area_m2=8.0, core_inset_m=0.9),)
)
BUILDING_TEACHER = replace(BUILDING_NET, name="building-teacher", teacher=True)
TREE_NET = NetSpec("tree", 0.5, (Head(TREE, "centres", 0.3, 1.0),))
TURBINE_NET = NetSpec("turbine", 1.25, (Head(TURBINE, "centres", 0.4, 2.0),))

STAGES = (
    Stage(
        "solar-1",
        SOLAR_NET,
        steps=3000,
        learning_rate=1.5e-3,
        feeds=(
            Feed("solar-california-usgs", 44, SOLAR, on_objects=0.9),
            Feed("solar-california-negatives", 4, SOLAR, pasted=0.3),
            Feed("solar-jiangsu", 7, SOLAR, on_objects=0.5, pasted=0.2, free_of=(POOL, VEHICLE)),
            Feed("aerial-cars", 17, VEHICLE, on_objects=0.8, pasted=0.3, free_of=(SOLAR, POOL)),
            Feed("oam-buildings", 7, BUILDING, 0.8, pasted=0.7, free_of=(SOLAR, POOL, VEHICLE)),
            Feed("namie-town", 9, SOLAR, pasted=0.7, free_of=(SOLAR, POOL)),
            Feed("pool-cannes", 12, POOL, on_objects=0.8, pasted=0.25, free_of=(SOLAR,)),
        ),
        donors=(
            Feed("solar-california-usgs", 4, SOLAR, on_objects=1),
            Feed("solar-jiangsu", 2, SOLAR, on_objects=1),
            Feed("pool-cannes", 1, POOL, on_objects=1),
            Feed("aerial-cars", 2, VEHICLE, on_objects=1),
        ),
        painted=0.6,
        hue_spread=0.18,
    ),
    Stage(
        "building-teacher",
        BUILDING_TEACHER,
        steps=1000,
        learning_rate=2e-3,
        feeds=(
            Feed("oam-buildings", 45, BUILDING, on_objects=0.75, group="banepa"),
            Feed("oam-buildings", 35, BUILDING, on_objects=0.85, group="zanzibar"),
            Feed("aerial-cars", 15, VEHICLE, on_objects=0.8, pasted=0.5, free_of=(BUILDING,)),
            Feed("naip-wind-turbines", 5, TURBINE, pasted=0.5, free_of=(BUILDING,), zoom=0.5),
        ),
        donors=(Feed("oam-buildings", 1, BUILDING, on_objects=1, group="zanzibar"),),
        painted=0.5,
        hue_spread=0.6,
    ),
)


def final_stages() -> list[Stage]:
    """The last stage of each net that is shipped."""
    return list({s.net.name: s for s in STAGES if not s.net.teacher}.values())
