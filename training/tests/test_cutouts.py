import numpy as np

from geoloupe_training import sources
from geoloupe_training.affine import turn
from geoloupe_training.boxes import corners
from geoloupe_training.canvas import SIZE
from geoloupe_training.crowded_tiles import crowd
from geoloupe_training.cutouts import Cutout, cutouts
from geoloupe_training.fitted_tiles import fit_out
from geoloupe_training.raster import coverage
from geoloupe_training.spec import BUILDING, SOLAR
from geoloupe_training.squares import squares
from geoloupe_training.tiles import Labels, Tile

SHAPE = (SIZE, SIZE)


def ground(level: int, labels: dict[str, Labels], source: str = "set") -> Tile:
    return Tile(source, "a.png", np.full((*SHAPE, 3), level, np.uint8), 0.25, "group", labels)


def plain(level: int, width: int, height: int) -> Cutout:
    return Cutout(np.full((height, width, 3), level, np.uint8), corners(0, 0, width, height))


def test_a_slanted_roof_is_cut_upright_at_the_wanted_scale_and_others_are_left() -> None:
    slanted = corners(-20, -10, 20, 10) @ turn(0.5).T + 60
    cut_by_the_edge, small = corners(0, 100, 30, 130), corners(150, 150, 154, 154)
    triangle = np.array([[100.0, 100], [140, 100], [100, 140]])
    tile = ground(0, {})
    tile.image[...] = coverage([slanted], SHAPE)[..., None]

    [roof] = cutouts(tile, [slanted, cut_by_the_edge, small, triangle], 0.5, (10, 100))

    assert sorted(roof.outline.max(0).round()) == [10, 20]
    assert roof.image[1:9, 1:9].min() > 240


def test_crowded_roofs_lie_under_their_labels_and_on_no_other_building() -> None:
    for seed in range(5):
        tile = ground(0, {BUILDING: Labels([corners(70, 70, 120, 120)])})
        crowd(tile, [plain(200, 30, 20)], np.random.default_rng(seed))
        roofs = tile.labels[BUILDING].objects
        layers = np.sum([coverage([roof], SHAPE) > 127 for roof in roofs], 0)
        added = coverage(roofs[1:], SHAPE) > 127
        assert len(roofs) > 10
        assert (layers > 1).sum() < 0.03 * (layers > 0).sum()
        assert ((tile.image.max(2) > 45) != added).mean() < 0.06


def test_arrays_are_fitted_on_roofs_only_and_bare_roofing_is_no_array() -> None:
    roof, arrays, decoys = corners(40, 40, 150, 120), 0, 0
    for seed in range(20):
        tile = ground(115, {SOLAR: Labels(), BUILDING: Labels([roof])})
        rng = np.random.default_rng(seed)
        is_changed = fit_out(tile, [plain(20, 20, 12)], [plain(250, 60, 60)], rng)
        panels = tile.labels[SOLAR]
        assert is_changed == bool(panels.objects or panels.decoys)
        assert (tile.image[coverage([roof], SHAPE) == 0] >= 113).all()
        for shapes, is_dark in ((panels.objects, True), (panels.decoys, False)):
            for x, y in (shape.mean(0).astype(int) for shape in shapes):
                assert (tile.image[y, x, 0] < 50) == is_dark
        arrays, decoys = arrays + len(panels.objects), decoys + len(panels.decoys)
    assert arrays > decoys > 0


def test_squares_come_only_from_real_ground_that_is_wholly_labelled() -> None:
    grounds = [
        ground(1, {SOLAR: Labels()}, "whole"),
        ground(2, {SOLAR: Labels(is_partial=True)}, "spots"),
        ground(3, {BUILDING: Labels()}, "other"),
        ground(4, {SOLAR: Labels()}, sources.DRAWN),
    ]
    made = squares(grounds, sources.PAINTED, (SOLAR,), 0.2, 4)
    assert [tile.group for tile in made] == ["whole"] * 4
