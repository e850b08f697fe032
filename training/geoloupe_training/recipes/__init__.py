"""Each net, and how it is trained."""

from . import building, solar, tree, turbine

STAGES = {s.net.name: s for s in (solar.STAGE, building.STAGE, tree.STAGE, turbine.STAGE)}
