import numpy as np
import pytest

from geoloupe_training.recipes import solar
from geoloupe_training.stage import Feed
from geoloupe_training.tiles import Labels, Tile


def tile(source: str, *categories: str) -> Tile:
    labels = {category: Labels() for category in categories}
    return Tile(source, "one", np.zeros((4, 4, 3), np.uint8), 0.2, "one", labels)


def test_a_feed_draws_on_the_tiles_of_its_source_that_are_labelled_for_it() -> None:
    tiles = [tile("town", "tree"), tile("town", "tree", "building"), tile("farm", "building")]
    assert Feed("town", 1, "building").indices_among(tiles) == [1]


def test_a_feed_with_nothing_to_draw_on_is_an_error() -> None:
    with pytest.raises(ValueError, match="town is fed for building, but has no such labels"):
        Feed("town", 1, "building").indices_among([tile("town", "tree"), tile("farm", "building")])


def test_a_feed_with_no_category_draws_on_every_tile_of_its_source() -> None:
    tiles = [tile("town"), tile("farm"), tile("town", "tree")]
    assert Feed("town", 1).indices_among(tiles) == [0, 2]
    with pytest.raises(ValueError, match="port is fed, but is empty"):
        Feed("port", 1).indices_among(tiles)


def test_a_teacher_has_the_heads_of_its_stage_and_is_fed_only_labelled_imagery() -> None:
    stage = solar.TAUGHT_STAGE.for_teacher()
    assert [head.category for head in stage.net.heads] == ["solar_panel"]
    assert stage.feeds == solar.FEEDS != solar.TAUGHT_STAGE.feeds
    assert (stage.steps, stage.teacher_steps) == (solar.TAUGHT_STAGE.teacher_steps, 0)
