"""Each net, and how it is trained."""

from . import building, pools_vehicles, solar, tree, turbine

SEARCHING = {r.NET.name: r.STAGE for r in (solar, pools_vehicles, building, tree, turbine)}
"""The nets that give finds, and so have an entry in the manifest."""
STAGES = SEARCHING | {solar.SCREEN.name: solar.SCREEN_STAGE}
