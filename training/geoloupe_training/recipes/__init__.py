"""Each net, and how it is trained."""

from . import building, pools_vehicles, solar, tree, turbine

SEARCHING = (
    solar.NET,
    pools_vehicles.POOLS_NET,
    pools_vehicles.VEHICLES_NET,
    building.NET,
    tree.NET,
    turbine.NET,
)
"""The entries of the manifest."""
_MAIN = (recipe.STAGE for recipe in (solar, pools_vehicles, building, tree, turbine))
_PARTNERS = (recipe.PARTNER_STAGE for recipe in (solar, pools_vehicles, building))
STAGES = {stage.net.name: stage for stage in (*_MAIN, solar.SCREEN_STAGE, *_PARTNERS)}
"""Together they train each shipped net once."""
OTHER_STAGES = {"solar_taught": solar.TAUGHT_STAGE}
"""Run only when named."""
