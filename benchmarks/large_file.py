"""Uploading a large GeoTIFF, showing it and searching all of it.

Usage: large_file.py FILE
"""

import json
import math
import sys
import time
from pathlib import Path

from harness import serving


def main(path: Path) -> None:
    with serving() as server, path.open("rb") as file:
        started = time.perf_counter()
        length = {"Content-Length": str(path.stat().st_size)}
        source = json.load(server.call("/api/sources", file, **length))
        uploaded = time.perf_counter() - started

        # The tile that shows the whole file.
        west, south, east, north = source["bbox"]
        zoom = int(math.log2(360 / (east - west)))
        x = ((west + east) / 2 + 180) / 360
        y = (1 - math.asinh(math.tan(math.radians((south + north) / 2))) / math.pi) / 2
        route = f"/api/sources/{source['id']}/tiles/{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}"
        assert server.call(route).read()
        shown = time.perf_counter() - started

        _, searched, report = server.search({"query": "solar panels", "source": source["id"]})
        print(f"uploaded at {uploaded:.0f} s, shown at {shown:.0f} s, searched in {searched:.0f} s")
        print(f"peak {server.peak_megabytes():.0f} MB. {report['status']}: {report['summary']}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
