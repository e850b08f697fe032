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
class Calibration:
    """The weights of a logistic fit, from a find's score and area to how often it is right."""

    score: float
    area: float
    bias: float


@dataclass(frozen=True)
class Split:
    """An object is divided between its surest parts, if several are this large."""

    threshold: float
    min_area_m2: float


@dataclass(frozen=True)
class Head:
    category: str
    kind: Literal["mask", "centres"]
    threshold: float
    max_gsd_m: float
    mask_threshold: float = 0.5
    min_area_m2: float = 0.0
    split: Split | None = None
    box_margin_m: float = 0.0
    """How far a mask's box reaches past its outline."""
    squared: bool = False
    """Whether the app redraws its outlines with straight walls."""
    calibration: Calibration | None = None
    f1_by_gsd: tuple[tuple[float, float], ...] = ()
    """Both are measured on validation, once the net is trained."""
    loss_weight: float = 1.0
    has_cores: bool = False
    """Whether a second channel holds each object shrunk, to split neighbours."""
    vagueness_m: float = 0.0
    """How well a centre is known: the least spread of the bump that is learned for it."""

    @property
    def stride(self) -> int:
        return 1 if self.kind == "mask" else STRIDE

    @property
    def channels(self) -> int:
        if self.kind == "centres":
            return 5
        return 2 if self.has_cores else 1


@dataclass(frozen=True)
class Shape:
    backbone: str = "resnet18.a1_in1k"
    """Its name in `timm`."""
    pyramid: tuple[int, int] = (64, 64)
    """The channels at stride 4, and at strides 8 and 16."""
    width: int = 48
    """Channels that the heads share."""
    learning_rate: float = 1e-3
    backbone_pace: float = 1.0
    """The backbone's share of that rate. At the full rate, a large one forgets what it knew."""
    in_integers: bool = True
    """Whether its export rounds the large kernels, and their features, to run faster."""


LARGE = Shape("convnext_tiny.in12k_ft_in1k", (64, 128), width=64, backbone_pace=0.25)
TEACHER = Shape("vit_base_patch14_reg4_dinov2.lvd142m", (96, 256), width=96, backbone_pace=0.06)


@dataclass(frozen=True)
class Screen:
    """A faster net, whose mask says where the app runs a slower one."""

    file: str
    threshold: float


@dataclass(frozen=True)
class NetSpec:
    name: str
    gsd_m: float
    heads: tuple[Head, ...]
    shape: Shape = Shape()
    screen: Screen | None = None
    partner: str | None = None
    """The file of a net that errs in other ways. The app decodes the mean of the two."""

    @property
    def file(self) -> str:
        return f"{self.name}.onnx"
