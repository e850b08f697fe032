"""Solar panels. They are rare, so a light net screens the ground for the one that draws them."""

from dataclasses import replace

from .. import sources
from ..spec import LARGE, SOLAR, NetSpec, Screen, Shape
from ..stage import Feed, Stage
from .heads import PANELS
from .unlabelled import unlabelled

LIGHT = Shape("mobilenetv4_conv_small.e2400_r224_in1k", (32, 64), width=32, learning_rate=2e-3)
SCREEN = NetSpec("solar_screen", gsd_m=0.2, heads=(PANELS,), shape=LIGHT)
PARTNER_SHAPE = replace(LARGE, learning_rate=1.6e-3, backbone_pace=0.12)
PARTNER = replace(SCREEN, name="solar_partner", shape=PARTNER_SHAPE)
NET = replace(
    SCREEN,
    name="solar",
    shape=Shape(width=64, learning_rate=8e-4),
    screen=Screen(SCREEN.file, 0.3),
    partner=PARTNER.file,
)

FEEDS = (
    Feed(sources.CALIFORNIA, 20, SOLAR, on_objects=0.75, on_decoys=0.03),
    Feed(sources.KOREA, 14, SOLAR, on_objects=0.65, on_decoys=0.05),
    Feed(sources.SOUTH_TYROL, 10, SOLAR, on_objects=0.5, on_decoys=0.02),
    Feed(sources.UK, 8, SOLAR, on_objects=0.45, on_decoys=0.2),
    Feed(sources.BERN, 9, SOLAR, on_objects=0.7),
    Feed(sources.JIANGSU, 1.5, SOLAR, on_objects=0.5),
    Feed(sources.BARE_ROOFS, 1.5, SOLAR),
    Feed(sources.NAMIE, 4, SOLAR, on_objects=0.4, on_decoys=0.2),
    Feed(sources.CANNES, 3.5, SOLAR, on_objects=0.35, on_decoys=0.2),
    Feed(sources.PARDUBICE_SUBURB, 1, SOLAR, on_objects=0.3, on_decoys=0.2),
    Feed(sources.PARDUBICE_CENTRE, 1.5, SOLAR, on_objects=0.25, on_decoys=0.2),
    Feed(sources.BANEPA, 2.5, SOLAR, on_objects=0.1, on_decoys=0.2),
    Feed(sources.OAM, 1, SOLAR),
    Feed(sources.INRIA, 3, SOLAR, on_objects=0.15, on_decoys=0.2),
    Feed(sources.MERCED, 3.5, SOLAR, on_objects=0.03, on_decoys=0.15),
    Feed(sources.ESTONIA, 1.5, SOLAR, on_objects=0.25, on_decoys=0.2),
    Feed(sources.ESTONIA_COAST, 0.5, SOLAR, on_decoys=0.15),
    Feed(sources.PAINTED, 5, SOLAR, on_objects=0.2),
    Feed(sources.FITTED, 7, SOLAR, on_objects=0.75, on_decoys=0.2),
    Feed(sources.DRAWN, 1.5, SOLAR, on_objects=0.6),
)

STAGE = Stage((NET,), FEEDS, steps=22000)
SCREEN_STAGE = Stage((SCREEN,), FEEDS, steps=28000, crops=32)
PARTNER_STAGE = Stage((PARTNER,), FEEDS, steps=22000)

TAUGHT_STAGE = Stage(
    (replace(NET, shape=Shape(width=64)), replace(PARTNER, shape=LARGE), SCREEN),
    FEEDS + unlabelled(35),
    steps=1450,
    teacher_steps=500,
    earlier=(NET, PARTNER),
    crops=48,
    crop_px=128,
)
"""All three nets learn from a teacher. It needs a GPU."""
