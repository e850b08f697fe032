"""Panels, pools and vehicles share one net: each is the others' commonest look-alike."""

from dataclasses import replace

from .. import sources
from ..spec import BUILDING, POOL, SOLAR, VEHICLE, Head, NetSpec
from ..stage import Feed, Lesson, Stage

NET = NetSpec(
    "solar",
    gsd_m=0.2,
    heads=(
        Head(SOLAR, "mask", threshold=0.83, max_gsd_m=0.6, min_area_m2=2.0),
        Head(POOL, "mask", 0.88, max_gsd_m=0.6, min_area_m2=4.0, box_margin_m=0.6, loss_weight=0.4),
        Head(VEHICLE, "centres", threshold=0.45, max_gsd_m=0.35, loss_weight=0.5),
    ),
    width=64,
)
ALL = (SOLAR, POOL, VEHICLE)

PUBLIC_LABELS = Stage(
    "solar-1",
    NET,
    steps=3000,
    learning_rate=1.5e-3,
    feeds=(
        Feed(sources.CALIFORNIA, 44, SOLAR, on_objects=0.9),
        Feed(sources.BARE_ROOFS, 4, SOLAR, pasted=0.3),
        Feed(sources.JIANGSU, 7, SOLAR, on_objects=0.5, pasted=0.2, free_of=(POOL, VEHICLE)),
        Feed(sources.CARS, 17, VEHICLE, on_objects=0.8, pasted=0.3, free_of=(SOLAR, POOL)),
        Feed(sources.OAM, 7, BUILDING, on_objects=0.8, pasted=0.7, free_of=ALL),
        Feed(sources.NAMIE, 9, SOLAR, pasted=0.7, free_of=(SOLAR, POOL)),
        Feed(sources.CANNES, 12, POOL, on_objects=0.8, pasted=0.25, free_of=(SOLAR,)),
    ),
    model_labels=False,
    donors=(
        Feed(sources.CALIFORNIA, 4, SOLAR, on_objects=1),
        Feed(sources.JIANGSU, 2, SOLAR, on_objects=1),
        Feed(sources.CANNES, 1, POOL, on_objects=1),
        Feed(sources.CARS, 2, VEHICLE, on_objects=1),
    ),
    painted=0.6,
    hue_spread=0.18,
)

MODEL_LABELS = Stage(
    "solar-2",
    NET,
    steps=3000,
    learning_rate=1.2e-3,
    start_from=PUBLIC_LABELS.name,
    lessons=(Lesson(PUBLIC_LABELS.name, sources.BANEPA, (SOLAR, POOL), images=32),),
    feeds=(
        Feed(sources.CALIFORNIA, 30, SOLAR, on_objects=0.85, on_decoys=0.05),
        Feed(sources.BARE_ROOFS, 4, SOLAR, pasted=0.2),
        Feed(sources.BERN, 12, SOLAR, on_objects=0.5, pasted=0.1, outlined_only=True),
        Feed(sources.JIANGSU, 3, SOLAR, on_objects=0.3, pasted=0.1, free_of=(POOL,)),
        Feed(sources.JIANGSU_FARMS, 1, SOLAR, on_objects=0.6, free_of=(POOL, VEHICLE), zoom=0.5),
        Feed(sources.NAMIE, 10, SOLAR, 0.3, on_decoys=0.45, pasted=0.25, free_of=(POOL,)),
        Feed(sources.NAMIE, 4, VEHICLE, on_objects=0.6, pasted=0.2, outlined_only=True),
        Feed(sources.CANNES, 8, POOL, on_objects=0.85),
        Feed(sources.CANNES, 4, SOLAR, 0.2, on_decoys=0.4, pasted=0.3, outlined_only=True),
        Feed(sources.CANNES, 2, VEHICLE, on_objects=0.6, pasted=0.2, outlined_only=True),
        Feed(sources.CALIFORNIA, 2, VEHICLE, on_objects=0.4, outlined_only=True),
        Feed(sources.CARS, 8, VEHICLE, on_objects=0.8, pasted=0.2, free_of=(SOLAR, POOL)),
        Feed(sources.OAM, 2, BUILDING, on_objects=0.8, pasted=0.5, free_of=(SOLAR, POOL)),
        Feed(sources.BANEPA, 3, SOLAR, on_decoys=0.7, pasted=0.3, free_of=(SOLAR, POOL)),
        Feed(sources.PARDUBICE_SUBURB, 3, SOLAR, on_objects=0.3, on_decoys=0.4, pasted=0.2),
        Feed(sources.DRAWN, 2, SOLAR, on_objects=0.8),
        Feed(sources.DRAWN, 2, VEHICLE, on_objects=0.5),
    ),
    donors=(
        Feed(sources.CALIFORNIA, 2, SOLAR, on_objects=1),
        Feed(sources.BERN, 2, SOLAR, on_objects=1),
        Feed(sources.JIANGSU, 1, SOLAR, on_objects=1),
        Feed(sources.CANNES, 1, POOL, on_objects=1),
        Feed(sources.CARS, 1, VEHICLE, on_objects=1),
    ),
    painted=0.55,
    hue_spread=0.18,
)

HARD_NEGATIVES = replace(
    MODEL_LABELS,
    name="solar-3",
    steps=7000,
    learning_rate=1e-3,
    start_from=MODEL_LABELS.name,
    lessons=(
        Lesson(MODEL_LABELS.name, sources.CALIFORNIA, ALL, images=300),
        Lesson(MODEL_LABELS.name, sources.BARE_ROOFS, (SOLAR,)),
        Lesson(MODEL_LABELS.name, sources.BERN, (SOLAR,)),
        Lesson(MODEL_LABELS.name, sources.CANNES, (POOL,), images=300),
        Lesson(MODEL_LABELS.name, sources.NAMIE, (POOL,)),
        Lesson(MODEL_LABELS.name, sources.BANEPA, (SOLAR, POOL), images=32),
        Lesson(MODEL_LABELS.name, sources.PARDUBICE_SUBURB, (POOL,), images=24),
    ),
    feeds=(
        Feed(sources.CALIFORNIA, 28, SOLAR, on_objects=0.8, on_decoys=0.12),
        Feed(sources.BARE_ROOFS, 4, SOLAR, on_decoys=0.5, pasted=0.15),
        Feed(sources.BERN, 7, SOLAR, on_objects=0.4, on_decoys=0.1, pasted=0.1, outlined_only=True),
        Feed(sources.BERN, 4, SOLAR, on_objects=0.5),
        Feed(sources.JIANGSU, 2.5, SOLAR, on_objects=0.3, pasted=0.1, free_of=(POOL,)),
        Feed(sources.JIANGSU_FARMS, 1, SOLAR, on_objects=0.6, free_of=(POOL, VEHICLE), zoom=0.5),
        Feed(sources.NAMIE, 8, SOLAR, on_objects=0.35, on_decoys=0.3, pasted=0.3, free_of=(POOL,)),
        Feed(sources.CANNES, 5, SOLAR, 0.3, on_decoys=0.5, pasted=0.15, outlined_only=True),
        Feed(sources.BANEPA, 3, SOLAR, on_decoys=0.6, pasted=0.3, free_of=(SOLAR, POOL)),
        Feed(sources.PARDUBICE_SUBURB, 3, SOLAR, on_objects=0.3, on_decoys=0.4, pasted=0.15),
        Feed(sources.PARDUBICE_CENTRE, 0.7, SOLAR, on_objects=0.3, pasted=0.15),
        Feed(sources.OAM, 1.5, BUILDING, on_objects=0.7, pasted=0.5, free_of=(SOLAR, POOL)),
        Feed(sources.NAIP_TURBINES, 0.8, SOLAR, pasted=0.4, free_of=ALL, zoom=0.3),
        Feed(sources.CANNES, 9, POOL, on_objects=0.75, on_decoys=0.2),
        Feed(sources.CALIFORNIA, 1.5, POOL, on_objects=1),
        Feed(sources.PARDUBICE_SUBURB, 0.5, POOL, on_objects=1),
        Feed(sources.NAMIE, 1, POOL, on_decoys=0.8, pasted=0.2, free_of=(POOL,)),
        Feed(sources.BANEPA, 1, POOL, on_decoys=0.8, pasted=0.2, free_of=(SOLAR, POOL)),
        Feed(sources.CARS, 6, VEHICLE, on_objects=0.85, pasted=0.15, free_of=(SOLAR, POOL)),
        Feed(sources.NAMIE, 5.5, VEHICLE, 0.55, on_decoys=0.4, pasted=0.15, free_of=(POOL,)),
        Feed(sources.BERN, 1.5, VEHICLE, on_objects=0.6, on_decoys=0.4),
        Feed(sources.CANNES, 1.5, VEHICLE, on_objects=0.8, pasted=0.15, outlined_only=True),
        Feed(sources.DRAWN, 1.5, SOLAR, on_objects=0.9),
        Feed(sources.DRAWN, 1, POOL, on_objects=0.9),
        Feed(sources.DRAWN, 1.5, VEHICLE, on_objects=0.7),
    ),
    donors=(
        Feed(sources.CALIFORNIA, 2, SOLAR, on_objects=1),
        Feed(sources.BERN, 2, SOLAR, on_objects=1, outlined_only=True),
        Feed(sources.NAMIE, 1, SOLAR, on_objects=1),
        Feed(sources.JIANGSU, 1, SOLAR, on_objects=1),
        Feed(sources.CANNES, 1.5, POOL, on_objects=1),
        Feed(sources.NAMIE, 1, VEHICLE, on_objects=1),
    ),
)

STAGES = (PUBLIC_LABELS, MODEL_LABELS, HARD_NEGATIVES)
