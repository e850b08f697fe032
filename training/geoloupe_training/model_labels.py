"""Reads and writes model-made labels: those in `labels/`, and those that lessons produce.

A file is `{category: {source: {image: entry}}}`. An entry may hold `objects`, `doubtful` and
`decoys`, each a list of outlines as x, y, x, y and so on in the image's own pixels. Whatever an
entry leaves out of its image is background.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from .boxes import bounds, iou
from .tiles import Labels, Tile

FOLDER = Path(__file__).parent.parent / "labels"
KINDS = ("objects", "doubtful", "decoys")

Entry: TypeAlias = dict[str, list[list[float]]]


def overlay(path: Path, source: str, tiles: Sequence[Tile]) -> None:
    """Label the tiles. Where one is labelled already, the file only contributes its mistakes."""
    for category, sources in json.loads(path.read_text()).items():
        entries = sources.get(source, {})
        for tile in tiles:
            if tile.name in entries:
                new, known = from_entry(entries[tile.name]), tile.labels.get(category)
                tile.labels[category] = new if known is None else _with_decoys(known, new)


def _with_decoys(known: Labels, guessed: Labels) -> Labels:
    guesses = guessed.objects + guessed.doubtful
    overlaps = iou(bounds(guesses), bounds(known.objects + known.doubtful))
    wrong = [shape for shape, row in zip(guesses, overlaps, strict=True) if not row.any()]
    return Labels(known.objects, known.doubtful, known.decoys + wrong)


def from_entry(entry: Entry) -> Labels:
    return Labels(*([np.reshape(row, (-1, 2)) for row in entry.get(k, [])] for k in KINDS))


def to_entry(labels: Labels) -> Entry:
    groups = zip(KINDS, (labels.objects, labels.doubtful, labels.decoys), strict=True)
    return {k: [p.astype(float).round(1).ravel().tolist() for p in v] for k, v in groups if v}
