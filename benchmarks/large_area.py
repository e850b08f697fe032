"""Solar panels on 1 km² and on 10 km², and a small search and tiles beside a large search.

Usage: large_area.py IMAGE. A square of IMAGE is repeated to 10 km², with GDAL's tools.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BINARY, serving, timed

METRES_PER_PIXEL = 0.2
SQUARE = 1024


def repeated(square: Path, km2: int) -> Path:
    side = round(math.sqrt(km2) * 1000 / METRES_PER_PIXEL)
    corners = [(x, y) for y in range(0, side, SQUARE) for x in range(0, side, SQUARE)]
    size = f'xSize="{SQUARE}" ySize="{SQUARE}"'

    def band(number: int) -> str:
        sources = "".join(
            f"<SimpleSource><SourceFilename>{square}</SourceFilename><SourceBand>{number}"
            f'</SourceBand><SrcRect xOff="0" yOff="0" {size}/>'
            f'<DstRect xOff="{x}" yOff="{y}" {size}/></SimpleSource>'
            for x, y in corners
        )
        return f'<VRTRasterBand dataType="Byte" band="{number}">{sources}</VRTRasterBand>'

    layout, image = square.with_name(f"{km2}.vrt"), square.with_name(f"town-{km2}.tif")
    layout.write_text(
        f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}"><SRS>EPSG:3857</SRS>'
        f"<GeoTransform>0, {METRES_PER_PIXEL}, 0, 0, 0, -{METRES_PER_PIXEL}</GeoTransform>"
        f"{''.join(map(band, (1, 2, 3)))}</VRTDataset>"
    )
    options = ["-co", "TILED=YES", "-co", "COMPRESS=JPEG", "-co", "PHOTOMETRIC=YCBCR"]
    subprocess.run(["gdal_translate", "-q", *options, layout, image], check=True)
    return image


def beside_a_large_search(image: Path) -> None:
    small: dict[str, object] = {
        "query": "solar panels",
        "source": image.stem,
        "window": [0, 0, 1000, 1000],
    }
    with serving("--imagery", str(image)) as server:
        alone = min(server.search(small)[1] for _ in range(2))
        server.call("/api/searches", {"query": "solar panels", "source": image.stem})
        time.sleep(2)
        busy = server.search(small)[1]
        tiles = f"/api/sources/{image.stem}/tiles/18"
        slowest = max(server.seconds_for(f"{tiles}/{131073 + n}/131080") for n in range(10))
    print(f"a 200 m view: {alone:.1f} s alone, {busy:.1f} s beside it; a tile: {slowest:.2f} s")


def main(source: str, scratch: Path) -> None:
    square = scratch / "square.tif"
    width, height = json.loads(subprocess.check_output(["gdalinfo", "-json", source]))["size"]
    side = min(width, height, round(SQUARE * 1.6))
    window = map(str, ((width - side) // 2, (height - side) // 2, side, side))
    size = ["-outsize", str(SQUARE), str(SQUARE), "-r", "average"]
    subprocess.run(["gdal_translate", "-q", "-srcwin", *window, *size, source, square], check=True)
    figures = []
    for km2 in (1, 10):
        image = repeated(square, km2)
        figures.append(timed([BINARY, "search", "solar panels", "--imagery", image]))
        print(f"{km2} km²: {figures[-1][0]:.1f} s, {figures[-1][1]:.0f} MB", flush=True)
    slower, larger = (ten / one for one, ten in zip(*figures, strict=True))
    print(f"{slower:.1f} times as long, in {larger:.2f} times the memory")
    beside_a_large_search(image)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
