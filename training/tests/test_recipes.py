import json
from pathlib import Path

from geoloupe_training.manifest import manifest
from geoloupe_training.model_labels import FOLDER
from geoloupe_training.recipes import SEARCHING, STAGES

WEIGHTS = Path(__file__).parents[2] / "crates" / "detector" / "weights"


def test_the_acceptance_scene_is_neither_fed_nor_labelled() -> None:
    sources = {feed.source for stage in STAGES.values() for feed in stage.feeds}
    for path in FOLDER.rglob("*.json"):
        sources |= json.loads(path.read_text())[path.stem].keys()
    assert not [source for source in sources if "mashiki" in source]


def test_each_shipped_net_is_described_as_its_recipe_says() -> None:
    nets = json.loads((WEIGHTS / "manifest.json").read_text())["nets"]
    for net in nets:
        for head in net["heads"]:
            # These two are measured after training.
            assert head.pop("calibration")
            head.pop("f1_by_gsd", None)
    assert nets == json.loads(manifest(SEARCHING))["nets"]
    trained = {net.file for stage in STAGES.values() for net in stage.nets}
    assert {path.name for path in WEIGHTS.glob("*.onnx")} == trained
