"""Reads the model-made labels in `labels/`.

A file is `{"category": ..., "sources": {source: {image: entry}}}`. An entry may hold `objects`,
`doubtful` and `decoys`, each a list of shapes in the image's own pixels, and `complete`. A shape
is a box as four numbers (left, top, right, bottom) or an outline as x, y, x, y and so on.
"""

import json
from pathlib import Path

import numpy as np

from .arrays import Polygon
from .boxes import corners
from .tiles import Labels, Tile

FOLDER = Path(__file__).parent.parent / "labels"


def overlay(path: Path, source: str, tiles: list[Tile]) -> None:
    """Add the file's shapes to whatever each tile already has for the file's category."""
    document = json.loads(path.read_text())
    entries = document["sources"].get(source, {})
    for tile in tiles:
        if (entry := entries.get(tile.name)) is None:
            continue
        old = tile.labels.get(document["category"], Labels())
        tile.labels[document["category"]] = Labels(
            old.objects + _shapes(entry.get("objects", [])),
            old.doubtful + _shapes(entry.get("doubtful", [])),
            old.decoys + _shapes(entry.get("decoys", [])),
            entry.get("complete", old.complete),
        )


def entry(labels: Labels) -> dict[str, object]:
    """An image's labels as the file holds them."""
    shapes = {"objects": labels.objects, "doubtful": labels.doubtful, "decoys": labels.decoys}
    rows = {k: [p.astype(float).round(1).ravel().tolist() for p in v] for k, v in shapes.items() if v}
    return {**rows, "complete": labels.complete}


def _shapes(rows: list[list[float]]) -> list[Polygon]:
    return [corners(*r) if len(r) == 4 else np.array(r, float).reshape(-1, 2) for r in rows]
