"""Scores an exported net on the sets that are labelled for its categories."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .library import Library
from .matching import Tally, affinity
from .predict import Runner, find, onnx_runner
from .sources import (
    BARE_ROOFS,
    BERN,
    CALIFORNIA,
    CANNES,
    CARS,
    DRAWN,
    JIANGSU,
    NAIP_TREES,
    NAIP_TURBINES,
    OAM,
)
from .spec import BUILDING, POOL, SOLAR, TREE, TURBINE, VEHICLE, NetSpec
from .splits import Part
from .tiles import Labels, Tile

SETS = {
    SOLAR: (CALIFORNIA, BARE_ROOFS, BERN, JIANGSU, DRAWN),
    POOL: (CANNES, DRAWN),
    VEHICLE: (CARS, DRAWN),
    BUILDING: (OAM, DRAWN),
    TREE: (NAIP_TREES, DRAWN),
    TURBINE: (NAIP_TURBINES,),
}


def tally(run: Runner, net: NetSpec, category: str, tiles: Sequence[Tile]) -> Tally:
    outcome = Tally()
    for tile in tiles:
        found = find(run, net, tile, category)
        truth = tile.clipped(tile.labels.get(category, Labels()).boxes)
        affinities = affinity(category, found.boxes, truth, tile.gsd_m)
        outcome.add(found.boxes, found.confidences, truth, affinities)
    return outcome


def report(net: NetSpec, weights: Path, library: Library, part: Part) -> Iterator[str]:
    """Lines of figures. Only validation shows other thresholds, so that test picks none."""
    run = onnx_runner(weights / f"{net.name}.onnx")
    shifts = (-0.1, -0.05, 0.0, 0.05, 0.1) if part == "validation" else (0.0,)
    for head in net.heads:
        for source in SETS[head.category]:
            tiles = library.tiles(source, part)
            outcome = tally(run, net, head.category, tiles)
            title = f"{head.category}, {source}, {len(tiles)} images, {outcome.objects} objects"
            for shift in shifts if tiles else ():
                yield f"{title}, {describe(outcome, head.threshold + shift)}"


def describe(outcome: Tally, threshold: float) -> str:
    if not outcome.objects:
        return f"at {threshold:.2f}: a find on {outcome.share_with_a_find(threshold):.1%}"
    score = outcome.score(threshold)
    return f"at {threshold:.2f}: P {score.precision:.3f} R {score.recall:.3f} F1 {score.f1:.3f}"
