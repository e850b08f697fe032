"""Each net, and how it is trained."""

from . import building, pools_vehicles, solar, tree, turbine

SEARCHING = {r.NET.name: r.STAGE for r in (solar, pools_vehicles, building, tree, turbine)}
"""The nets that give finds, and so have an entry in the manifest."""
HELPING = (solar.SCREEN_STAGE, solar.PARTNER_STAGE, building.PARTNER_STAGE)
STAGES = SEARCHING | {stage.net.name: stage for stage in HELPING}
