"""Reads and writes model-made labels: those in `labels/`, and the outlines made from boxes.

A file is `{category: {source: {image: entry}}}`. An entry may hold `objects`, `doubtful` and
`decoys`, each a list of outlines as x, y, x, y and so on in the image's own pixels. Whatever an
entry leaves out of its image is background, or is unknown in a file of `labels/spots/`.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from .tiles import Labels, Tile

FOLDER = Path(__file__).parent.parent / "labels"
KINDS = ("objects", "doubtful", "decoys")

Entry: TypeAlias = dict[str, list[list[float]]]


def overlay(path: Path, tiles: Sequence[Tile]) -> None:
    """Label the tiles. Whole images replace what is known of them, and spots add to it."""
    for category, sources in json.loads(path.read_text()).items():
        for tile in tiles:
            entry = sources.get(tile.source, {}).get(tile.name)
            if entry is None:
                continue
            new = from_entry(entry)
            if path.parent.name == "spots":
                new = _joined(tile.labels.get(category, Labels(is_partial=True)), new)
            tile.labels[category] = new


def _joined(known: Labels, spots: Labels) -> Labels:
    return Labels(
        known.objects + spots.objects,
        known.doubtful + spots.doubtful,
        known.decoys + spots.decoys,
        known.is_partial,
    )


def from_entry(entry: Entry) -> Labels:
    shapes = [[np.reshape(row, (-1, 2)) for row in entry.get(kind, [])] for kind in KINDS]
    return Labels(shapes[0], shapes[1], shapes[2])


def to_entry(labels: Labels) -> Entry:
    groups = zip(KINDS, (labels.objects, labels.doubtful, labels.decoys), strict=True)
    return {k: [p.astype(float).round(1).ravel().tolist() for p in v] for k, v in groups if v}
