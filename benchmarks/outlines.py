"""How square the detector's buildings are. Usage: outlines.py IMAGE"""

import cmath
import json
import math
import statistics
import subprocess
import sys
from itertools import pairwise

from harness import BINARY, ENVIRONMENT


def turns(ring: list[list[float]]) -> list[float]:
    """By how many degrees a ring in longitude and latitude turns at each corner."""
    narrowing = math.cos(math.radians(ring[0][1]))
    points = [complex(lon * narrowing, lat) for lon, lat in ring]
    walls = [end - start for start, end in pairwise(points) if end != start]
    return [abs(math.degrees(cmath.phase(wall / walls[at - 1]))) for at, wall in enumerate(walls)]


def main(image: str) -> None:
    command = [BINARY, "search", "buildings", "--imagery", image, "--geometry", "outline"]
    result = json.loads(subprocess.check_output(command, env=ENVIRONMENT))
    buildings = []
    for geometry in (feature["geometry"] for feature in result["features"]):
        is_one = geometry["type"] == "Polygon"
        parts = [geometry["coordinates"]] if is_one else geometry["coordinates"]
        buildings.append([turn for part in parts for ring in part for turn in turns(ring)])
    square = statistics.mean(abs(turn - 90) <= 10 for corners in buildings for turn in corners)
    median = statistics.median(map(len, buildings))
    print(f"{len(buildings)} buildings, a median of {median} corners, {square:.0%} of them square")


if __name__ == "__main__":
    main(sys.argv[1])
