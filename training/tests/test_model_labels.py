import json
from pathlib import Path

import numpy as np

from geoloupe_training.boxes import corners
from geoloupe_training.model_labels import overlay, to_entry
from geoloupe_training.spec import SOLAR
from geoloupe_training.tiles import Labels, Tile

ROOF, SHED = corners(0, 0, 10, 10), corners(20, 20, 30, 30)


def overlaid(folder: Path, known: dict[str, Labels], name: str = "a") -> dict[str, Labels]:
    folder.mkdir(exist_ok=True)
    path = folder / "labels.json"
    entry = to_entry(Labels([ROOF], decoys=[SHED]))
    path.write_text(json.dumps({SOLAR: {"town": {"a": entry}}}))
    tile = Tile("town", name, np.zeros((32, 32, 3)), 0.2, "group", known)
    overlay(path, [tile])
    return tile.labels


def test_a_whole_image_replaces_what_is_known(tmp_path: Path) -> None:
    labels = overlaid(tmp_path, {SOLAR: Labels([ROOF + 1])})[SOLAR]
    assert np.array_equal(labels.objects, [ROOF])
    assert np.array_equal(labels.decoys, [SHED])
    assert not labels.is_partial


def test_spots_add_to_a_labelled_image(tmp_path: Path) -> None:
    labels = overlaid(tmp_path / "spots", {SOLAR: Labels([ROOF + 12])})[SOLAR]
    assert np.array_equal(labels.objects, [ROOF + 12, ROOF])
    assert not labels.is_partial


def test_spots_leave_the_rest_of_an_unlabelled_image_unknown(tmp_path: Path) -> None:
    assert overlaid(tmp_path / "spots", {})[SOLAR].is_partial


def test_an_image_that_the_file_leaves_out_stays_unknown(tmp_path: Path) -> None:
    assert overlaid(tmp_path, {}, name="b") == {}
