"""A sheet of 10,000 px as JPEG 2000, beside the same sheet as a COG. Needs GDAL's tools.

Usage: jpeg2000.py SCENE. The scene is repeated to fill the sheet, at 0.2 m/px.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from harness import BINARY, timed

SIDE = 10_000
PLACE = ["-a_srs", "EPSG:32633", "-a_ullr", "500000", "5502000", "502000", "5500000"]
FORMS = {
    "sheet.tif": ["-of", "COG", "-co", "COMPRESS=JPEG", "-co", "NUM_THREADS=ALL_CPUS"],
    "sheet.jp2": ["-of", "JP2OpenJPEG", "-co", "QUALITY=10"],
}


def main(scene: str, folder: Path) -> None:
    image = cv2.imread(scene)
    if image is None:
        raise SystemExit(f"cannot read {scene}")
    repeats = [SIDE // side + 1 for side in image.shape[:2]]
    cv2.imwrite(str(folder / "plain.bmp"), np.tile(image, (*repeats, 1))[:SIDE, :SIDE])
    for name, form in FORMS.items():
        subprocess.run(
            ["gdal_translate", "-q", *PLACE, *form, "plain.bmp", name], cwd=folder, check=True
        )
        seconds, megabytes = timed([BINARY, "search", "solar panels", "--imagery", folder / name])
        print(f"{name}: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
