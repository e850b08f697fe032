import numpy as np

from geoloupe_training import planes
from geoloupe_training.boxes import corners
from geoloupe_training.canvas import SIZE
from geoloupe_training.painting import paint
from geoloupe_training.raster import coverage, seams
from geoloupe_training.spec import BUILDING, SOLAR
from geoloupe_training.tiles import Labels, Tile

SHAPE = (20, 40)


def columns(plane: np.ndarray) -> list[int]:
    return np.flatnonzero(plane[10] > 127).tolist()


def test_a_seam_lies_only_between_near_neighbours() -> None:
    roofs = [corners(-5, 5, 10, 15), corners(10, 5, 20, 15), corners(30, 5, 50, 15)]
    assert columns(seams(roofs, SHAPE, reach_px=2)) == [8, 9, 10, 11]


def test_an_outline_that_repeats_another_or_lies_outside_makes_no_seam() -> None:
    shapes = [corners(6, 6, 19, 14), corners(5, 5, 20, 15), corners(60, 5, 70, 15)]
    assert not seams(shapes, SHAPE, reach_px=2).any()


def test_the_cores_of_touching_roofs_are_further_apart_than_from_open_ground() -> None:
    labels = {BUILDING: Labels([corners(4, 2, 20, 18), corners(20, 2, 36, 18)])}
    tile = Tile("set", "a.png", np.zeros((*SHAPE, 3), np.uint8), 0.25, "group", labels)
    cores = planes.planes_of(tile)[..., planes.TRUTH[BUILDING].stop - 1]
    assert columns(cores) == [*range(6, 16), *range(24, 34)]


def test_touching_arrays_are_parted_and_keep_their_outer_edges() -> None:
    labels = {SOLAR: Labels([corners(4, 2, 20, 18), corners(20, 2, 36, 18)])}
    tile = Tile("set", "a.png", np.zeros((*SHAPE, 3), np.uint8), 0.3, "group", labels)
    panels = planes.planes_of(tile)[..., planes.TRUTH[SOLAR].start]
    assert columns(panels) == [*range(4, 19), *range(21, 36)]


def test_painted_panels_are_labelled_by_array_and_not_by_module() -> None:
    whole_arrays = []
    for seed in range(30):
        ground = np.full((SIZE, SIZE, 3), 120, np.uint8)
        tile = Tile("set", "a.png", ground, 0.2, "group", {SOLAR: Labels()})
        paint(tile, np.random.default_rng(seed))
        inside = [a for a in tile.labels[SOLAR].objects if a.min() > 1 and a.max() < SIZE - 1]
        whole_arrays += [coverage([a], ground.shape).sum() / 255 * 0.2**2 for a in inside]
    assert len(whole_arrays) > 10
    assert min(whole_arrays) > 2.5
