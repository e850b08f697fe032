"""Scores a net on the sets that are labelled for its categories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch

from . import sources
from .arrays import Boxes, Plane
from .boxes import iou
from .decode import Found, decode, screened
from .matching import Tally, affinity
from .network import Network
from .spec import BUILDING, POOL, SOLAR, TREE, TURBINE, VEHICLE, Head
from .sweep import sweep
from .tiles import Labels, Tile

SETS = {
    SOLAR: (sources.CALIFORNIA, sources.SOUTH_TYROL, sources.KOREA, sources.UK, sources.BERN),
    POOL: (sources.CANNES,),
    VEHICLE: (sources.CARS, sources.ESTONIA),
    BUILDING: (sources.SOUTH_TYROL, sources.UK, sources.INRIA, sources.OAM),
    TREE: (sources.NAIP_TREES, sources.OAM),
    TURBINE: (sources.NAIP_TURBINES,),
}
IMAGES_AT_ONCE = 2
LEAST_FOR_PARTNER = 0.2
"""Behind a screen, the app runs a partner only where the main net's mask reaches this."""
LOOSE_BOXES = {sources.ESTONIA: 0.25}
"""The IoU at which the boxes of these sets are matched."""


@dataclass
class Searched:
    """One image's candidates beside its labels, both in its own pixels."""

    found: Found
    truth: Boxes
    affinities: Plane


@dataclass(frozen=True)
class Searcher:
    network: Network
    screen: Network | None = None
    partner: Network | None = None

    def outputs(self, head: Head, images: torch.Tensor, gsd_m: float) -> Sequence[Plane]:
        def swept(network: Network) -> Plane:
            factor = gsd_m / network.spec.gsd_m
            parts = [sweep(network, p, factor)[head.category] for p in images.split(IMAGES_AT_ONCE)]
            outputs: Plane = torch.cat(parts).cpu().numpy()
            return outputs

        def where(passed: Plane, outputs: Iterable[Plane]) -> list[Plane]:
            return [screened(head, *pair) for pair in zip(outputs, passed[:, 0], strict=True)]

        own, screen = swept(self.network), self.network.spec.screen
        outputs = list(own if self.partner is None else (own + swept(self.partner)) / 2)
        if screen is None or self.screen is None:
            return outputs
        if self.partner is not None:
            outputs = where(own >= LEAST_FOR_PARTNER, outputs)
        return where(swept(self.screen) >= screen.threshold, outputs)


def search(searcher: Searcher, head: Head, tiles: Sequence[Tile]) -> list[Searched]:
    net_gsd_m, searched = searcher.network.spec.gsd_m, []
    for (_, gsd_m), same in groupby(tiles, lambda tile: (tile.image.shape, tile.gsd_m)):
        run = list(same)
        images = torch.from_numpy(np.stack([tile.image for tile in run]))
        for tile, output in zip(run, searcher.outputs(head, images, gsd_m), strict=True):
            found = decode(head, output, net_gsd_m)
            found.boxes = tile.clipped(found.boxes * net_gsd_m / gsd_m)
            truth = tile.clipped(tile.labels.get(head.category, Labels()).boxes)
            affinities = affinity(head.category, found.boxes, truth, gsd_m)
            if tile.source in LOOSE_BOXES:
                affinities = iou(found.boxes, truth) - LOOSE_BOXES[tile.source]
            searched.append(Searched(found, truth, affinities))
    return searched


def tally(head: Head, searched: Sequence[Searched]) -> Tally:
    outcome = Tally()
    for one in searched:
        outcome.add(
            one.found.boxes, one.found.confidences(head.calibration), one.truth, one.affinities
        )
    return outcome


def describe(outcome: Tally, threshold: float) -> str:
    """The score at this threshold, and at the best one."""
    best = max(np.arange(0.1, 0.99, 0.01), key=lambda other: outcome.score(other).f1)
    score = outcome.score(threshold)
    return (
        f"{outcome.objects} objects: at {threshold:.2f} precision {score.precision:.2f}, recall"
        f" {score.recall:.2f}, F1 {score.f1:.3f}; at {best:.2f} F1 {outcome.score(best).f1:.3f}"
    )
