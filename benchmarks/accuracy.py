"""The built-in detector on the test splits and on Mashiki, through the binary.

Usage: accuracy.py DATA, where DATA holds labelled/ and scenes/ as training/README.md describes.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import BINARY, ENVIRONMENT

MASHIKI_BOX = "130.802407,32.815533,130.804553,32.816998"
TRUTH = Path(__file__).with_name("mashiki-box.geojson")
FIGURES = ["images", "objects", "precision", "recall", "f1", "median_position_error_m"]
SOLAR, BUILDING = ["--category", "solar_panel"], ["--category", "building"]
SETS: list[tuple[str, list[str]]] = [
    ("roofs-south-tyrol", SOLAR),
    ("roofs-south-tyrol", BUILDING),
    ("solar-korea", []),
    ("roofs-uk", SOLAR),
    ("roofs-uk", BUILDING),
    ("solar-california-usgs", []),
    ("inria-buildings", []),
    ("oam-buildings", []),
    ("estonia-vehicles", ["--category", "vehicle", "--match", "iou:0.25"]),
    ("aerial-cars", []),
    ("naip-urban-trees", []),
    ("pool-cannes", []),
    ("naip-wind-turbines", []),
    ("solar-california-negatives", []),
    ("solar-bern-weak", []),
]


def geoloupe(*arguments: str | Path) -> dict[str, Any]:
    command = [BINARY, *arguments]
    output = subprocess.check_output(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    result: dict[str, Any] = json.loads(output)
    return result


def show(name: str, scores: dict[str, Any]) -> None:
    per_image = ["empty_images_with_a_false_alarm", "positive_images_with_a_find"]
    figures = FIGURES if scores["objects"] else ["images", *per_image]
    print(name, {figure: scores[figure] for figure in figures}, flush=True)


def false_finds_on_empty_tiles(folder: Path) -> None:
    labels = json.loads((folder / "labels.json").read_text())
    labelled = {annotation["image_id"] for annotation in labels["annotations"]}
    searches = [
        geoloupe("search", words, "--imagery", folder / "images" / image["file_name"], "--gsd=0.2")
        for image in labels["images"]
        if image["split"] == "test" and image["id"] not in labelled
        for words in ("solar panels", "buildings")
    ]
    false = sum(bool(result["features"]) for result in searches)
    print(f"{false} of {len(searches)} searches of empty tiles have a find", flush=True)


def main(data: Path, scratch: Path) -> None:
    for name, flags in SETS:
        show(" ".join([name, *flags]), geoloupe("eval", data / "labelled" / name, *flags, "--json"))
    false_finds_on_empty_tiles(data / "labelled/roofs-south-tyrol")
    scene = data / "scenes/mashiki-suburb.tif"
    for category, rule in (("solar_panel", "within"), ("vehicle", "metres:2")):
        flags = ["--bbox", MASHIKI_BOX, "--category", category, "--match", rule, "--json"]
        show(f"Mashiki's box, {category}", geoloupe("eval", scene, "--truth", TRUTH, *flags))
    print(geoloupe("search", "pools and turbines", "--imagery", scene)["search"]["summary"])
    for step in ("0.125", "0.2", "0.3"):
        warped = scratch / f"{step}.tif"
        warp = ["gdalwarp", "-q", "-t_srs", "EPSG:32652", "-tr", step, step, "-r", "bilinear"]
        subprocess.run([*warp, scene, warped], check=True)
        features = geoloupe("search", "solar panels", "--imagery", warped)["features"]
        area = sum(feature["properties"]["area_m2"] for feature in features)
        print(f"Mashiki at {step} m/px: {area:.0f} m² of panels", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
