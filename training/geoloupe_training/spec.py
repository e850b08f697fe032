"""What a net looks like from outside, as `manifest.json` states it."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

CATEGORIES = tomllib.loads(
    (Path(__file__).parents[2] / "crates/core/src/categories.toml").read_text(encoding="utf-8")
)
"""The app's own table of categories, by name."""

SOLAR = "solar_panel"
POOL = "swimming_pool"
VEHICLE = "vehicle"
BUILDING = "building"
TREE = "tree"
TURBINE = "wind_turbine"

STRIDE = 4
"""Input pixels for each cell of the last feature map."""


@dataclass(frozen=True)
class Head:
    category: str
    kind: Literal["mask", "centres"]
    threshold: float
    max_gsd_m: float
    mask_threshold: float = 0.5
    min_area_m2: float = 0.0
    box_margin_m: float = 0.0
    """How far a mask's box reaches past its outline."""
    loss_weight: float = 1.0
    core_inset_m: float = 0.0
    """Above zero, a second channel holds each object shrunk by this much, to split neighbours."""
    vagueness_m: float = 0.0
    """Above zero, a centre is only known to about this, and is learned as a soft bump."""

    @property
    def stride(self) -> int:
        return 1 if self.kind == "mask" else STRIDE

    @property
    def channels(self) -> int:
        if self.kind == "centres":
            return 5
        return 2 if self.core_inset_m else 1


@dataclass(frozen=True)
class NetSpec:
    name: str
    gsd_m: float
    heads: tuple[Head, ...]
    width: int = 48
    """Channels of the last feature map."""

    def head(self, category: str) -> Head:
        return next(head for head in self.heads if head.category == category)

    @property
    def categories(self) -> set[str]:
        return {head.category for head in self.heads}
