import numpy as np
import pytest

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
