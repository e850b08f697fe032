"""The nets, and the stages that train them, in the order in which they run."""

from ..stage import Stage
from . import building, solar, tree, turbine

STAGES = solar.STAGES + building.STAGES + tree.STAGES + turbine.STAGES


def final_stages() -> list[Stage]:
    """The last stage of each net, which is the one that ships."""
    return list({stage.net.name: stage for stage in STAGES}.values())
