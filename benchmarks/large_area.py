"""A search of 1 km² and of 10 km², the same through two workers, and a small search beside it.

Usage: large_area.py IMAGE [WORDS METRES_PER_PIXEL]. It seeks solar panels at 0.2 m/px unless told.
A square of IMAGE is repeated to 10 km², with GDAL's tools. The workers need nats-server.
"""

import json
import math
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import BINARY, ENVIRONMENT, serving, timed

WORDS, RESOLUTION = sys.argv[2:] or ("solar panels", "0.2")
METRES_PER_PIXEL = float(RESOLUTION)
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


@contextmanager
def two_workers(image: Path) -> Iterator[str]:
    """The flag that reaches them."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flag = f"--nats=nats://127.0.0.1:{port}"
    broker = ["nats-server", "-js", "-a=127.0.0.1", f"-p={port}", f"-sd={image.parent}"]
    worker = [BINARY, "worker", flag, f"--imagery={image}"]
    processes = []
    try:
        for command in (broker, worker, worker):
            processes.append(subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL))
            time.sleep(1)
        yield flag
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def search(image: Path, *flags: str) -> tuple[float, float, list[object]]:
    """Seconds, peak megabytes and the features."""
    result = image.with_suffix(".geojson")
    figures = timed([BINARY, "search", WORDS, "--imagery", image, "-o", result, *flags])
    return *figures, json.loads(result.read_text())["features"]


def beside_a_large_search(image: Path) -> None:
    small: dict[str, object] = {
        "query": "solar panels",
        "source": image.stem,
        "window": [0, 0, 1000, 1000],
    }
    with serving("--imagery", str(image)) as server:
        alone = min(server.search(small)[1] for _ in range(2))
        server.call("/api/searches", {"query": WORDS, "source": image.stem})
        time.sleep(2)
        busy = server.search(small)[1]
        tiles = f"/api/sources/{image.stem}/tiles/18"
        slowest = max(server.seconds_for(f"{tiles}/{131073 + n}/131080") for n in range(10))
    print(f"solar panels on 1,000 px: {alone:.1f} s alone, {busy:.1f} s beside it")
    print(f"slowest tile beside it: {slowest:.2f} s")


def main(source: str, scratch: Path) -> None:
    square = scratch / "square.tif"
    width, height = json.loads(subprocess.check_output(["gdalinfo", "-json", source]))["size"]
    side = min(width, height, round(SQUARE * (1 if sys.argv[2:] else 1.6)))
    window = map(str, ((width - side) // 2, (height - side) // 2, side, side))
    size = ["-outsize", str(SQUARE), str(SQUARE), "-r", "average"]
    subprocess.run(["gdal_translate", "-q", "-srcwin", *window, *size, source, square], check=True)
    for km2 in (1, 10):
        image = repeated(square, km2)
        seconds, megabytes, features = search(image)
        print(f"{km2} km²: {seconds:.1f} s, {megabytes:.0f} MB, {len(features)} finds", flush=True)
        if km2 == 1:
            with two_workers(image) as flag:
                seconds, _, shared = search(image, flag)
            verdict = "the same" if shared == features else "other"
            print(f"through two workers: {seconds:.1f} s, and {verdict} features", flush=True)
    beside_a_large_search(image)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
