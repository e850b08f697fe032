"""Measures on validation what the manifest says of a head: its calibration and its accuracy."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize

from .evaluate import SETS, Searched, Searcher, describe, search, tally
from .library import Library
from .matching import verdicts
from .resample import resize
from .spec import Calibration, Head
from .tiles import Tile

log = logging.getLogger(__name__)

COARSE_LEVELS_M = (0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
SHRINKAGE = 0.002
"""Keeps the fit finite on a set where the net makes no mistake."""


def calibrated(searcher: Searcher, head: Head, library: Library) -> Head:
    names = [name for name in SETS[head.category] if name != library.left_out]
    sets = {name: library.validation(name, head.category) for name in names}
    searched = {name: search(searcher, head, tiles) for name, tiles in sets.items()}
    head = replace(head, calibration=_fit(head, searched.values()))
    for name, some in searched.items():
        log.info("%s, %s, %s", head.category, name, describe(tally(head, some), head.threshold))
    if library.left_out in SETS[head.category]:
        unseen = search(searcher, head, library.tiles(library.left_out, "train"))
        log.info("%s, left out, %s", head.category, describe(tally(head, unseen), head.threshold))

    sharpest = max(searcher.network.spec.gsd_m, min(tiles[0].gsd_m for tiles in sets.values()))
    levels = [sharpest, *(m for m in COARSE_LEVELS_M if sharpest < m <= head.max_gsd_m)]
    figures = tuple((m, _mean_f1(searcher, head, sets.values(), m)) for m in levels)
    return replace(head, f1_by_gsd=figures if len(figures) > 1 else ())


def _fit(head: Head, sets: Iterable[Sequence[Searched]]) -> Calibration:
    """Each set weighs the same. A box's area is left out, since it is only a guess."""
    rows = []
    for searched in sets:
        weight = 1 / sum(len(one.truth) for one in searched)
        for one in searched:
            is_hit, is_false = verdicts(
                one.found.boxes, one.found.scores, one.truth, one.affinities
            )
            table = np.column_stack([one.found.evidence(), is_hit, np.full(len(is_hit), weight)])
            rows.append(table[is_hit | is_false])
    table = np.vstack(rows)
    evidence = table[:, :3] * [1, head.kind == "mask", 1]
    signs, weights = 2 * table[:, 3] - 1, table[:, 4]
    fit = optimize.minimize(
        lambda w: weights @ np.logaddexp(0, -signs * (evidence @ w)) + SHRINKAGE * w[:2] @ w[:2],
        np.zeros(3),
    )
    # Adding zero turns -0.0 into 0.0.
    return Calibration(*(fit.x.round(3) + 0.0).tolist())


def _mean_f1(searcher: Searcher, head: Head, sets: Iterable[list[Tile]], gsd_m: float) -> float:
    """With the imagery reduced to `gsd_m`. Labels keep their pixels, so that all still count."""

    def coarsened(tile: Tile) -> Tile:
        small = resize(tile.image, min(1, tile.gsd_m / gsd_m))
        return replace(tile, image=resize(small, tile.image.shape[0] / small.shape[0]))

    tallies = [tally(head, search(searcher, head, [coarsened(t) for t in tiles])) for tiles in sets]
    return round(float(np.mean([outcome.score(head.threshold).f1 for outcome in tallies])), 2)
