import json
from pathlib import Path

from geoloupe_training.manifest import manifest
from geoloupe_training.model_labels import FOLDER
from geoloupe_training.recipe import STAGES

WEIGHTS = Path(__file__).parents[2] / "crates" / "detector" / "weights"


def test_a_stage_starts_only_from_an_earlier_one() -> None:
    earlier: set[str | None] = {None}
    for stage in STAGES:
        assert stage.start_from in earlier
        assert stage.name not in earlier
        earlier.add(stage.name)


def test_the_acceptance_scene_is_neither_fed_nor_labelled() -> None:
    sources = {feed.source for stage in STAGES for feed in stage.feeds + stage.donors}
    for name in {name for stage in STAGES for name in stage.model_labels}:
        sources |= json.loads((FOLDER / f"{name}.json").read_text())["sources"].keys()
    assert not [source for source in sources if "mashiki" in source]


def test_the_shipped_manifest_is_the_one_that_the_recipe_writes() -> None:
    nets = {stage.net.name: stage.net for stage in STAGES}
    assert (WEIGHTS / "manifest.json").read_text() == manifest(list(nets.values()))
