import json
from pathlib import Path

from geoloupe_training.manifest import manifest
from geoloupe_training.model_labels import FOLDER
from geoloupe_training.recipes import STAGES, final_stages

WEIGHTS = Path(__file__).parents[2] / "crates" / "detector" / "weights"


def test_a_stage_builds_only_on_earlier_ones() -> None:
    earlier: set[str | None] = {None}
    for stage in STAGES:
        assert {stage.start_from, *(lesson.teacher for lesson in stage.lessons)} <= earlier
        assert stage.name not in earlier
        earlier.add(stage.name)


def test_the_acceptance_scene_is_neither_fed_nor_labelled() -> None:
    sources = {feed.source for stage in STAGES for feed in stage.feeds + stage.donors}
    for path in FOLDER.glob("*.json"):
        sources |= json.loads(path.read_text())[path.stem].keys()
    assert not [source for source in sources if "mashiki" in source]


def test_each_shipped_net_is_described_as_its_recipe_says() -> None:
    written = json.loads(manifest([stage.net for stage in final_stages()]))["nets"]
    for net in json.loads((WEIGHTS / "manifest.json").read_text())["nets"]:
        assert net in written
        assert (WEIGHTS / net["file"]).is_file()
