"""How each category is learned and decoded."""

from ..spec import BUILDING, POOL, SOLAR, TREE, TURBINE, VEHICLE, Head, Split

THRESHOLD = 0.4
"""Of a calibrated confidence. F1 is highest where the threshold is about half of F1 itself."""

PANELS = Head(
    SOLAR,
    "mask",
    THRESHOLD,
    max_gsd_m=0.6,
    mask_threshold=0.4,
    min_area_m2=1.5,
    split=Split(0.97, 15.0),
    squared=True,
)
"""The mask dips between the tables of a row, but seldom as far as its threshold.

With a mask threshold of 0.5, an array on unfamiliar imagery falls into pieces.
"""
POOLS = Head(
    POOL, "mask", THRESHOLD, max_gsd_m=0.6, min_area_m2=4.0, box_margin_m=0.6, loss_weight=0.4
)
VEHICLES = Head(VEHICLE, "centres", THRESHOLD, max_gsd_m=0.5, loss_weight=0.5, vagueness_m=0.6)
BUILDINGS = Head(
    BUILDING,
    "mask",
    THRESHOLD,
    max_gsd_m=0.8,
    mask_threshold=0.3,
    min_area_m2=5.0,
    split=Split(0.3, 3.0),
    squared=True,
    has_cores=True,
)
"""With a mask threshold of 0.5, a roof that the net is unsure of falls into pieces."""
TREES = Head(TREE, "centres", THRESHOLD, max_gsd_m=1.0, vagueness_m=1.8)
TURBINES = Head(TURBINE, "centres", 0.7, max_gsd_m=2.0, vagueness_m=5.0)
"""Its net is that of 0.1, and this threshold is that version's, calibrated."""
