import numpy as np
import pytest

from geoloupe_training.matching import Tally, affinity, match
from geoloupe_training.spec import POOL, SOLAR, TREE

SQUARE = np.array([[0.0, 0, 10, 10]])


def test_the_more_confident_of_two_finds_takes_the_label() -> None:
    found = np.array([[0.0, 0, 10, 10], [1, 1, 11, 11]])
    matched = match(affinity(POOL, found, SQUARE, 0.2), np.array([0.6, 0.9]))
    assert matched.tolist() == [-1, 0]


@pytest.mark.parametrize(("category", "matches"), [(SOLAR, True), (POOL, False)])
def test_a_third_of_overlap_is_enough_only_for_panels(category: str, matches: bool) -> None:
    shifted = np.array([[5.0, 0, 15, 10]])
    assert (affinity(category, shifted, SQUARE, 0.2)[0, 0] >= 0) == matches


@pytest.mark.parametrize(("gsd_m", "matches"), [(0.6, True), (0.7, False)])
def test_trees_match_within_six_metres(gsd_m: float, matches: bool) -> None:
    nine_pixels_east = np.array([[9.0, 0, 19, 10]])
    assert (affinity(TREE, nine_pixels_east, SQUARE, gsd_m)[0, 0] >= 0) == matches


def test_thin_objects_count_neither_way() -> None:
    truth = np.array([[0.0, 0, 10, 10], [20, 0, 23, 10]])
    found = np.array([[0.0, 0, 10, 10], [40, 0, 42, 10], [60, 0, 70, 10]])
    tally = Tally()
    tally.add(found, np.array([0.9, 0.9, 0.6]), truth, affinity(SOLAR, found, truth, 0.3))
    assert (tally.score(0.5).precision, tally.score(0.5).recall) == (0.5, 1.0)
    assert tally.score(0.7).f1 == 1.0


def test_a_find_in_an_empty_image_is_a_false_alarm() -> None:
    tally, nothing = Tally(), np.zeros((0, 4))
    tally.add(SQUARE, np.array([0.8]), nothing, affinity(SOLAR, SQUARE, nothing, 0.3))
    tally.add(nothing, np.zeros(0), nothing, affinity(SOLAR, nothing, nothing, 0.3))
    assert tally.false_alarms == [0.8]
    assert tally.share_with_a_find(0.7) == 0.5
