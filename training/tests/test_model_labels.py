import json
from pathlib import Path

import numpy as np

from geoloupe_training.boxes import corners
from geoloupe_training.model_labels import overlay, to_entry
from geoloupe_training.spec import SOLAR
from geoloupe_training.tiles import Labels, Tile

ROOF, SHED = corners(0, 0, 10, 10), corners(20, 20, 30, 30)


def overlaid(folder: Path, known: dict[str, Labels], name: str = "a") -> dict[str, Labels]:
    path = folder / "labels.json"
    path.write_text(json.dumps({SOLAR: {"town": {"a": to_entry(Labels([ROOF, SHED]))}}}))
    tile = Tile(name, np.zeros((32, 32, 3)), 0.2, "group", known)
    overlay(path, "town", [tile])
    return tile.labels


def test_an_unlabelled_image_takes_the_files_labels(tmp_path: Path) -> None:
    assert np.array_equal(overlaid(tmp_path, {})[SOLAR].objects, [ROOF, SHED])


def test_a_labelled_image_keeps_its_labels_and_gains_the_mistakes_as_decoys(tmp_path: Path) -> None:
    labels = overlaid(tmp_path, {SOLAR: Labels([ROOF + 1])})[SOLAR]
    assert np.array_equal(labels.objects, [ROOF + 1])
    assert np.array_equal(labels.decoys, [SHED])


def test_an_image_that_the_file_leaves_out_stays_unknown(tmp_path: Path) -> None:
    assert overlaid(tmp_path, {}, name="b") == {}
