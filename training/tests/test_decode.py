import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from geoloupe_training.decode import Found, decode, screened
from geoloupe_training.spec import Calibration, Head, Split


def test_masks_decode_as_in_the_app() -> None:
    """The app's test reads the same cases. `#` is mask and core, `+` mask only, `o` core only."""
    head = Head("roof", "mask", threshold=0.5, max_gsd_m=1.0, min_area_m2=2.0)
    for case in json.loads(Path(__file__).with_name("masks.json").read_text()):
        cells = np.array([list(row) for row in case["rows"]])
        output = np.stack([np.isin(cells, list(marks)) * 0.9 for marks in ("#+", "#o")])
        split = Split(0.8, case["split_from"]) if "split_from" in case else None
        boxes = decode(replace(head, split=split), output, gsd_m=1.0).boxes
        assert [[x, y, right - x, bottom - y] for x, y, right, bottom in boxes] == case["boxes"]


def test_calibration_is_applied_as_in_the_app() -> None:
    found = Found(np.zeros((3, 4)), np.array([0.9, 0.9, 1.0]), np.array([16.0, 5000.0, 0.0]))
    confidences = found.confidences(Calibration(score=2.0, area=0.5, bias=-5.0))
    assert confidences.round(3).tolist() == [0.686, 0.845, 1.0]


def test_an_object_stays_whole_if_enough_of_it_passes_the_screen() -> None:
    head = Head("roof", "mask", threshold=0.5, max_gsd_m=1.0)
    output, passed = np.zeros((1, 10, 30)), np.zeros((10, 30), bool)
    output[0, :, :10] = output[0, :, 20:] = 0.9
    passed[:4, :4] = passed[:2, 20:22] = True
    boxes = decode(head, screened(head, output, passed), gsd_m=1.0).boxes
    assert boxes.tolist() == [[0, 0, 10, 10]]
