"""The model-labelled boxes in `words-labels.json`, for measuring and fitting the `text` analyst.

The file is `{image: {category: {objects, doubtful}}}`, with boxes as left, top, right and bottom.
A doubtful box counts neither way.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Box = Sequence[float]

LABELS: dict[str, dict[str, dict[str, list[Box]]]] = json.loads(
    Path(__file__).with_name("words-labels.json").read_text()
)
SCENES = {
    "airplane": "aircraft",
    "storagetanks": "storage_tank",
    "tenniscourt": "tennis_court",
    "baseballdiamond": "baseball_diamond",
    "harbor": "boat",
}
"""The scenes of UC Merced that are labelled, and the category of each."""


def chips(data: Path, split: str) -> list[tuple[Path, str]]:
    """UC Merced's chips, each with its scene."""
    folder = data / "labelled/uc-merced"
    images: list[dict[str, Any]] = json.loads((folder / "images.json").read_text())["images"]
    return [(folder / "images" / i["file_name"], i["scene"]) for i in images if i["split"] == split]


def boxes(image: str, category: str, kind: str = "objects") -> list[Box]:
    return LABELS.get(image, {}).get(category, {}).get(kind, [])


def query(categories: Iterable[str]) -> str:
    return " and ".join(category.replace("_", " ") for category in categories)
